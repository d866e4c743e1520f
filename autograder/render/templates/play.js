// Defines the element of an interactive figure. It computes nothing: the sliders choose a ready-made frame.
(({ tag, css }) => {
  if (customElements.get(tag)) return;

  const builder = namespace => (name, attributes = {}, ...children) => {
    const element = document.createElementNS(namespace, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.append(...children);
    return element;
  };
  const html = builder("http://www.w3.org/1999/xhtml");
  const svg = builder("http://www.w3.org/2000/svg");

  const path = (style, d) => svg("path", { class: style.kind, color: style.colour, d });
  const SWATCHES = { line: "M0 5h16", dashed: "M0 5h16", dots: "M8 5h0", area: "M0 0h16v10H0z" };

  const tickAcross = ([percent, label]) => {
    const x = `${percent}%`;
    const text = svg("text", { x, y: "100%", dy: 15, "text-anchor": "middle" }, label);
    return [svg("line", { x1: x, x2: x, y2: "100%" }), text];
  };
  const tickUp = ([percent, label]) => {
    const y = `${100 - percent}%`;
    const text = svg("text", { x: -6, y, dy: 4, "text-anchor": "end" }, label);
    return [svg("line", { y1: y, y2: y, x2: "100%" }), text];
  };

  class Plot {
    constructor(data, { title, height, legend }) {
      this.data = data;
      this.entries = legend.map(number => {
        const style = data.styles[number];
        const swatch = svg("svg", { "aria-hidden": true }, path(style, SWATCHES[style.kind]));
        return [number, html("span", {}, swatch, style.label)];
      });
      this.drawing = svg("svg", { style: `--height: ${height}px`, role: "img", "aria-label": `A plot: ${title}` });
      const heading = html("div", { class: "legend" }, html("b", {}, title), ...this.entries.map(each => each[1]));
      this.element = html("div", {}, heading, html("div", { class: "drawing" }, this.drawing));
    }

    show([across, up, ...shapeNumbers]) {
      const { axes, grid, shapes, styles } = this.data;
      const shown = shapeNumbers.map(number => shapes[number]);
      const paths = shown.map(([style, d]) => path(styles[style], d));
      // Only the curves are stretched to the width, so that labels keep their size on a phone.
      const curves = svg("svg", { viewBox: `0 0 ${grid.join(" ")}`, preserveAspectRatio: "none" }, ...paths);
      this.drawing.replaceChildren(...axes[across].flatMap(tickAcross), ...axes[up].flatMap(tickUp), curves);
      for (const [number, entry] of this.entries) {
        entry.style.visibility = shown.some(([style]) => style === number) ? "visible" : "hidden";
      }
    }
  }

  class Slider {
    constructor({ label, values, start }, index) {
      const id = `slider-${index}`;
      this.values = values;
      this.label = html("label", { for: id }, label);
      this.input = html("input", { id, type: "range", min: 0, max: values.length - 1, value: start });
      this.readout = html("span", { class: "value", "aria-hidden": true });
      this.buttons = new Map();
    }

    get position() {
      return this.input.valueAsNumber;
    }

    row() {
      return [this.label, this.input, this.readout];
    }

    rowWithButtons() {
      const position = html("div", { class: "position" }, this.label, " ", this.readout);
      return [this.button("Back", -1), this.input, this.button("Next", 1), position];
    }

    button(text, move) {
      const button = html("button", { type: "button" }, text);
      button.onclick = () => {
        this.input.stepUp(move);
        this.input.dispatchEvent(new Event("input", { bubbles: true }));
      };
      this.buttons.set(move, button);
      return button;
    }

    show() {
      this.readout.textContent = this.values[this.position];
      this.input.setAttribute("aria-valuetext", this.values[this.position]);
      // A button that was really disabled would lose the keyboard's focus.
      for (const [move, button] of this.buttons) {
        button.setAttribute("aria-disabled", !(this.position + move in this.values));
      }
    }
  }

  // Jupyter would take the arrow keys and Enter for itself. Shift+Enter and Ctrl+S still reach it.
  // Notebook 7 takes a key on its way down from the document, so only the window sees it sooner.
  window.addEventListener("keydown", event => {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey);
    if (isPlain && event.target.localName === tag) event.stopPropagation();
  }, { capture: true });

  customElements.define(tag, class extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return; // JupyterLab may take a cell off the page and put it back
      const data = JSON.parse(this.dataset.figure);
      const plots = data.plots.map(plot => new Plot(data, plot));
      const sliders = data.sliders.map((slider, index) => new Slider(slider, index));
      const controls = sliders.flatMap(slider => data.isStepper ? slider.rowWithButtons() : slider.row());
      const sentence = html("p", { class: "sentence", role: "status" });
      const figure = html(
        "figure",
        { class: data.isStepper ? "stepper" : "sliders" },
        html("figcaption", {}, data.title),
        html("div", { class: "plots" }, ...plots.map(plot => plot.element)),
        html("div", { class: "controls" }, ...controls),
        sentence,
      );

      figure.oninput = () => {
        const number = sliders.reduce((sum, slider) => sum * slider.values.length + slider.position, 0);
        const [said, ...drawn] = data.frames[number];
        sentence.textContent = data.sentences[said];
        plots.forEach((plot, index) => plot.show(drawn[index]));
        sliders.forEach(slider => slider.show());
      };
      figure.oninput();
      this.attachShadow({ mode: "open" }).append(html("style", {}, css), figure);

      // The still picture opens the next cell. It is hidden for just as long as this element is there.
      const still = `:is(.jp-Cell, .cell):has(${tag}) + * img[alt=${JSON.stringify(data.description)}]`;
      this.append(html("style", {}, `${still} { display: none; }`));
    }
  });
})
