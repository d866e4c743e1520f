// An exam paper or its key. render/paper.py supplies the data.

#let grey = luma(35%)
#let quiet(body) = text(size: 0.85em, fill: grey, body)
#let signed(number) = number.replace("-", "−")
#let horizontalrule = line(length: 100%, stroke: 0.4pt) // pandoc's output calls it

#let plot(figure) = {
  let (width, height) = (12cm, 3.6cm)
  let at((x, y)) = (x / 1000 * width, y / 1000 * height)
  let rule(label) = if label == "0" { 0.6pt } else { 0.3pt + luma(70%) }
  let tick(label, alignment) = box(width: 1cm, align(alignment, text(size: 8pt, signed(label))))
  let axes = box(width: width, height: height, stroke: 0.4pt, {
    for (x, label) in figure.across {
      place(line(start: at((x, 0)), end: at((x, 1000)), stroke: rule(label)))
      place(dx: x / 1000 * width - 0.5cm, dy: height + 4pt, tick(label, center))
    }
    for (y, label) in figure.up {
      place(line(start: at((0, y)), end: at((1000, y)), stroke: rule(label)))
      place(dx: -1.15cm, dy: y / 1000 * height - 3pt, tick(label, right))
    }
    for (style, points) in figure.series {
      let points = points.map(at)
      if style == "dots" {
        for (x, y) in points { place(dx: x - 2pt, dy: y - 2pt, circle(radius: 2pt, fill: black)) }
      } else {
        let pen = if style == "dashed" { (thickness: 0.7pt, dash: "dashed") } else { 1.1pt }
        place(curve(stroke: pen, curve.move(points.first()), ..points.slice(1).map(curve.line)))
      }
    }
  })
  block(breakable: false, width: 100%, above: 1.2em, {
    align(center, box(align(left, axes)))
    v(0.9em)
    align(center, quiet(figure.caption))
  })
}

#let options(list) = if list.len() > 0 {
  let cells = list.map(((letter, body)) => ([(#letter)], body))
  pad(left: 0.8em, grid(columns: (1.8em, 1fr), align: top, row-gutter: 0.8em, ..cells.flatten()))
}

#let answer-box(answer, key, width: 3.4cm) = rect(
  width: width, height: if key { 0.6cm } else { 0.95cm }, stroke: 0.7pt,
  if key { align(center + horizon, strong(signed(answer))) },
)

#let box-label(label) = text(size: 0.85em, weight: "bold", label)

// Several boxes, laid out as the entries of a vector or matrix are.
#let box-grid(prompt, key) = {
  let (labels, columns) = (prompt.boxes.flatten(), prompt.boxes.first().len())
  let answers = if key { prompt.answers.flatten() } else { labels }
  let cells = labels.zip(answers).map(((label, answer)) => {
    stack(spacing: 0.35em, box-label(label), answer-box(answer, key, width: 100%))
  })
  align(right, grid(columns: (calc.min(3.4cm, 15cm / columns),) * columns, align: left, gutter: 0.7em, ..cells))
}

#let mistakes(prompt, width) = if prompt.mistakes.len() > 0 {
  let cells = prompt.mistakes.map(((value, title)) => (signed(value), title))
  let layout = (columns: (width, 1fr), align: (right, left), column-gutter: 0.8em, row-gutter: 0.55em)
  quiet(grid(..layout, ..cells.flatten()))
}

#let wording(prompt, key) = {
  let notes = (prompt.demand,)
  if key {
    notes.push(prompt.points)
    if prompt.follows != "" { notes.push("also right if it follows from a plausible slip in " + prompt.follows) }
    v(0.4em)
  }
  [#prompt.label#h(0.6em, weak: true)#box(quiet[(#notes.join("; "))])]
  options(prompt.options)
}

#let prompt(prompt, key) = if prompt.boxes.flatten().len() > 1 {
  block(breakable: false, width: 100%, spacing: 1.2em, {
    wording(prompt, key)
    box-grid(prompt, key)
    if key { mistakes(prompt, 1fr) }
  })
} else {
  block(breakable: false, spacing: if prompt.options == () { 0.7em } else { 1.2em }, grid(
    columns: (1fr, auto),
    column-gutter: 1.2em,
    align: if key { top } else if prompt.options.len() > 0 { bottom } else { horizon },
    { wording(prompt, key); if key { mistakes(prompt, 1.7cm) } },
    grid(
      columns: 2,
      column-gutter: 0.5em,
      align: horizon,
      box-label(prompt.boxes.at(0).at(0)),
      answer-box(if key { prompt.answers.at(0).at(0) }, key),
    ),
  ))
}

#let part(part, key) = block(breakable: key, width: 100%, above: 1.6em, {
  block(sticky: true, below: 0.8em)[#strong(part.title) #h(1fr) #quiet(part.points)]
  block(sticky: true, width: 100%, part.text)
  options(part.options)
  for each in part.prompts { prompt(each, key) }
  if not key and part.sums > 0 { v(1cm + 0.5cm * calc.min(part.sums, 3)) }
  if key and part.worked != none {
    block(width: 100%, fill: luma(95%), inset: 0.7em, breakable: false, part.worked)
  }
})

#let question(number, question, key) = {
  heading[Question #number. #question.title #h(1fr) #text(size: 0.8em, weight: "regular", question.points)]
  if key { block(sticky: true, quiet(question.source)) }
  block(sticky: true, breakable: false, width: 100%, question.numbers)
  if not key and question.figure != none { block(sticky: true, plot(question.figure)) }
  for each in question.parts { part(each, key) }
}

#let cover(exam) = {
  let field(value) = if value == "" { box(width: 100%, height: 1.3em, stroke: (bottom: 0.5pt)) } else { value }
  v(1.5cm)
  align(center)[
    #text(size: 1.25em, exam.course)

    #text(size: 2.1em, weight: "bold", exam.title)

    #if exam.minutes != none [#exam.minutes minutes #h(0.5em) · #h(0.5em)] #exam.points
  ]
  v(0.8cm)
  rect(width: 100%, inset: 1.3em, stroke: 0.7pt, grid(
    columns: (auto, 1fr),
    gutter: 1.3em,
    align: bottom,
    [*Name*], field(exam.name),
    [*Student id*], field(exam.student),
    [*Copy*], raw(exam.code),
    [*Signature*], field(""),
  ))
  v(0.6cm)
  block(exam.instructions)
  [
    - Your copy has its own numbers. Check that every page shows the code #raw(exam.code).
    - Write each answer in its box. Use the space beside and below for working.
    - Give a number as a decimal with a point, or as a fraction, to the accuracy stated beside its box.
    - For a choice, write the letter or letters in the box.
  ]
  v(0.6cm)
  let rows = exam.questions.enumerate(start: 1).map(((number, each)) => ([#number], each.title, each.points))
  align(center, table(
    columns: 3,
    align: (center, left, right),
    table.hline(), [*Question*], [*Topic*], [], table.hline(stroke: 0.4pt),
    ..rows.flatten(),
    table.hline(stroke: 0.4pt), [], [*Total*], strong(exam.points), table.hline(),
  ))
  pagebreak()
}

#let main(exam) = {
  let title = if exam.key { "Key: " + exam.title } else { exam.title }
  set document(title: title + ", copy " + exam.code)
  set text(font: "New Computer Modern", size: if exam.key { 9.5pt } else { 10.5pt })
  set table(stroke: none, inset: (x: 0.9em, y: 0.5em))
  show math.equation.where(block: false): box // a formula is not broken at the end of a line
  show raw: set text(size: 1.15em)
  show heading: set text(size: 12.5pt)
  show heading: it => block(above: 2em, width: 100%, sticky: true, inset: (bottom: 0.45em), stroke: (bottom: 0.7pt), it.body)
  set page(
    paper: exam.size,
    margin: (x: 2cm, y: 2.2cm),
    header: text(size: 9pt)[#title #h(1fr) #exam.student #h(1em) Copy *#raw(exam.code)*],
    footer: context align(center, quiet(counter(page).display((page, last) => [Page #page of #last], both: true))),
  )
  if exam.key [
    #text(size: 1.6em, weight: "bold")[Key to copy #exam.code] #h(1fr) #exam.name

    Keep this from students until the exam is over. The small print under each answer lists what known mistakes give.
  ] else { cover(exam) }
  for (number, each) in exam.questions.enumerate(start: 1) { question(number, each, exam.key) }
  if not exam.key {
    block(width: 100%, above: 2em)[#align(center, quiet[End of the exam.]) <end>]
    // An even number of pages keeps two students off one sheet when the merged file is printed on both sides.
    context if calc.odd(locate(<end>).page()) { page(align(center, quiet[This page is for rough work.])) }
  }
}
