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

#let box-label(label) = text(size: 0.85em, weight: "bold", label)

// exams/scans/printing.py reads where each of these links fell, and takes it out.
#let located(name, width, height) = place(top + left, link("uat:" + name, box(width: width, height: height)))

// Cells and bubbles, as render/answer_boxes.py shapes them.
#let drawn(shape) = {
  let pen = 0.65pt + luma(25%)
  let at((x, y, width, height), element, ..options) = place(
    top + left, dx: x * 1pt, dy: y * 1pt, element(width: width * 1pt, height: height * 1pt, ..options),
  )
  for cell in shape.whole + shape.decimals { at(cell, rect, stroke: pen) }
  for bubble in shape.bubbles { at(bubble, ellipse, stroke: pen) }
  for (name, spot) in shape.captions {
    at(spot, block, align(center + bottom, text(size: if name.len() > 1 { 7pt } else { 9pt }, bottom-edge: -1.5pt, name)))
  }
  if shape.point != none { at(shape.point, ellipse, fill: black) }
  if shape.line != none { at(shape.line, rect, stroke: (bottom: pen)) }
}

#let answer-box(label, shape) = {
  let (width, height) = (shape.width * 1pt, shape.height * 1pt)
  block(width: width, height: height, breakable: false, { drawn(shape); located(label, width, height) })
}

#let labelled-box(label, shape) = grid(
  columns: 2,
  column-gutter: 0.3em,
  align: top,
  pad(top: 16pt, box-label(label)),
  answer-box(label, shape),
)

#let wording(prompt, ..notes) = [#prompt.label#h(0.6em, weak: true)#box(quiet[(#(prompt.demand, ..notes.pos()).join("; "))])]

// Sticky blocks keep a part on one page, unless it is longer than a page.
#let kept(body, ..options) = block(sticky: true, breakable: false, width: 100%, ..options, body)

// The entries of a vector or matrix. A row that is wider than the page takes several lines.
#let entries(rows, shapes) = for (r, row) in rows.enumerate(start: 1) {
  let cells = row.enumerate(start: 1).map(((c, label)) => stack(
    spacing: 2pt,
    pad(left: 7pt)[#box-label(label) #h(0.4em) #quiet(if rows.len() > 1 [row #r, column #c] else [entry #c])],
    answer-box(label, shapes.at(label)),
  ))
  let columns = calc.min(row.len(), calc.floor(482 / (shapes.at(row.first()).width - 1)))
  for line in cells.chunks(columns) {
    kept(spacing: 0.4em, align(right, grid(columns: (shapes.at(row.first()).width * 1pt,) * columns, align: left, ..line)))
  }
}

#let asked(prompt, shapes) = {
  let label = prompt.boxes.first().first()
  let shape = shapes.at(label)
  if prompt.boxes.flatten().len() > 1 {
    kept(above: 1.2em, below: 0.8em, wording(prompt))
    entries(prompt.boxes, shapes)
  } else if prompt.options.len() > 0 or shape.width + calc.max(prompt.formula_width, 170) > 430 {
    kept(above: 1.2em, below: 0.2em, {
      wording(prompt)
      options(prompt.options)
      block(above: 0.7em, width: 100%, align(right, labelled-box(label, shape)))
    })
  } else {
    kept(above: 0.6em, below: 0.1em, grid(
      columns: (1fr, auto),
      column-gutter: 1.2em,
      pad(top: 15.5pt, bottom: 5pt, wording(prompt)),
      labelled-box(label, shape),
    ))
  }
}

#let essay-space(essay) = kept({
  block(below: 0.6em)[#box-label(essay.label) #h(0.4em) #quiet[Write your answer inside the frame.]]
  let height = essay.height * 1cm
  block(width: 100%, height: height, stroke: 0.65pt + luma(25%), inset: 3pt, located(essay.label, 100%, height - 6pt))
})

#let asked-part(number, part, shapes) = {
  kept(above: 1.6em, below: 0.8em)[*Part #number* #h(1fr) #quiet(part.points)]
  block(sticky: true, width: 100%, part.text)
  if part.options.len() > 0 { block(sticky: true, width: 100%, options(part.options)) }
  for each in part.prompts { asked(each, shapes) }
  if part.essay != none { essay-space(part.essay) }
  // The space for working. An empty block would not end the run of sticky ones.
  let room = if part.sums > 0 { 0.3cm + 0.4cm * calc.min(part.sums, 3) } else { 1pt }
  block(breakable: false, spacing: 0pt, height: room, width: 1pt, fill: white)
}

#let key-box(answer, width: 3.4cm) = rect(
  width: width, height: 0.6cm, stroke: 0.7pt, align(center + horizon, strong(signed(answer))),
)

#let mistakes(prompt, width) = if prompt.mistakes.len() > 0 {
  let cells = prompt.mistakes.map(((value, title)) => (signed(value), title))
  let layout = (columns: (width, 1fr), align: (right, left), column-gutter: 0.8em, row-gutter: 0.55em)
  quiet(grid(..layout, ..cells.flatten()))
}

#let solved(prompt) = {
  let (labels, answers) = (prompt.boxes.flatten(), prompt.answers.flatten())
  let follows = if prompt.follows != "" { ("also right if it follows from a plausible slip in " + prompt.follows,) } else { () }
  let words = { v(0.4em); wording(prompt, prompt.points, ..follows); options(prompt.options) }
  if labels.len() > 1 {
    let columns = prompt.boxes.first().len()
    let cells = labels.zip(answers).map(((label, answer)) => {
      stack(spacing: 0.35em, box-label(label), key-box(answer, width: 100%))
    })
    block(breakable: false, width: 100%, spacing: 1.2em, {
      words
      align(right, grid(columns: (calc.min(3.4cm, 15cm / columns),) * columns, align: left, gutter: 0.7em, ..cells))
      mistakes(prompt, 1fr)
    })
  } else {
    block(breakable: false, spacing: if prompt.options == () { 0.7em } else { 1.2em }, grid(
      columns: (1fr, auto),
      column-gutter: 1.2em,
      { words; mistakes(prompt, 1.7cm) },
      grid(columns: 2, column-gutter: 0.5em, align: horizon, box-label(labels.first()), key-box(answers.first())),
    ))
  }
}

#let solved-part(number, part) = block(width: 100%, above: 1.6em, {
  block(sticky: true, below: 0.8em)[*Part #number. #part.title* #h(1fr) #quiet(part.points)]
  block(sticky: true, width: 100%, part.text)
  options(part.options)
  for each in part.prompts { solved(each) }
  if part.worked != none { block(width: 100%, fill: luma(95%), inset: 0.7em, breakable: false, part.worked) }
  if part.essay != none {
    block(sticky: true)[#box-label(part.essay.label) #h(0.4em) #quiet[Mark it out of #part.points, in proportion to this rubric.]]
    part.rubric
  }
})

#let question-heading(title, question) = heading[#title #h(1fr) #text(size: 0.8em, weight: "regular", question.points)]

#let asked-question(number, question, shapes) = {
  question-heading([Question #number], question)
  kept(question.numbers)
  if question.figure != none { block(sticky: true, plot(question.figure)) }
  for (number, each) in question.parts.enumerate(start: 1) { asked-part(number, each, shapes) }
}

#let solved-question(number, question) = {
  question-heading([Question #number. #question.title], question)
  block(sticky: true, quiet(question.source))
  kept(question.numbers)
  for (number, each) in question.parts.enumerate(start: 1) { solved-part(number, each) }
}

// A filled box, for the cover. `digits` has a character for each cell, and `filled` the bubbles to fill.
#let example(shape, digits: "", filled: ()) = block(width: shape.width * 1pt, height: 34pt, {
  drawn(shape)
  let at((x, y, width, height), body) = place(
    top + left, dx: x * 1pt, dy: y * 1pt, block(width: width * 1pt, height: height * 1pt, align(center + horizon, body)),
  )
  for (cell, digit) in (shape.whole + shape.decimals).zip(digits.clusters()) { at(cell, text(size: 15pt, style: "italic", digit)) }
  for index in filled { at(shape.bubbles.at(index), circle(radius: 5pt, fill: luma(15%))) }
})

#let cover(exam) = {
  let field(value) = if value == "" { box(width: 100%, height: 1.3em, stroke: (bottom: 0.5pt)) } else { value }
  v(0.9cm)
  align(center)[
    #text(size: 1.25em, exam.course)

    #text(size: 2.1em, weight: "bold", exam.title)

    #if exam.minutes != none [#exam.minutes minutes #h(0.5em) · #h(0.5em)] #exam.points
  ]
  v(0.8cm)
  block(width: 100%, stroke: 0.7pt, breakable: false, layout(page => {
    let fields = pad(1.3em, grid(
      columns: (auto, 1fr),
      gutter: 1.3em,
      align: bottom,
      [*Name*], field(exam.name),
      [*Student id*], field(exam.student),
      ..if exam.room != "" { ([*Room*], exam.room) },
      [*Copy*], raw(exam.code),
      [*Signature*], field(""),
    ))
    located("identity", page.width, measure(fields, width: page.width).height)
    fields
  }))
  v(0.4cm)
  block(exam.instructions)
  [
    - Your copy has its own numbers. Check that every page shows the code #raw(exam.code).
    - #if exam.calculator [You need a scientific calculator.] else [You may not use a calculator.]
    - Your paper may be scanned. Use a dark pen or pencil, and do not write on the squares at the edges.
    - Keep your working clear of the cells and bubbles. There is space beside and below them.
  ]
  v(0.2cm)
  grid(
    columns: (1fr, auto),
    column-gutter: 1.5em,
    row-gutter: 1.1em,
    align: (left + horizon, left + horizon),
    [*Numbers.* Write a decimal to the accuracy stated, with one digit to a cell, around the printed point. Leave
      spare cells empty, and fill the bubble for a negative number. This box says $-12.75$.],
    example(exam.examples.number, digits: " 1275", filled: (0,)),
    [*Choices.* Fill in the whole bubble. This box says (c).],
    example(exam.examples.choice, filled: (2,)),
    grid.cell(colspan: 2)[*To change an answer,* cross it out and write the new number or letters just below its box. A
      person will read it. Do the same if your number does not fit the cells.],
  )
  v(0.6cm)
  let rows = exam.questions.enumerate(start: 1).chunks(8).map(some => table(
    columns: some.len() + 1,
    align: (x, _) => if x == 0 { left } else { center },
    table.hline(), [*Question*], ..some.map(((number, _)) => [#number]), table.hline(stroke: 0.4pt),
    [*Points*], ..some.map(((_, each)) => each.points.split().first()), table.hline(),
  ))
  align(center, rows.join())
  pagebreak()
}

#let main(exam) = {
  let title = if exam.key { "Key: " + exam.title } else { exam.title }
  set document(title: title + ", copy " + exam.code)
  set text(font: "New Computer Modern", size: if exam.key { 9.5pt } else { 10.5pt })
  set table(stroke: none, inset: (x: 0.9em, y: 0.5em))
  show math.equation.where(block: false): box // a formula is not broken at the end of a line
  show math.cases: it => box(inset: (y: 0.8em), $display(it)$) // in a line, it would be small and touch the next
  show raw: set text(size: 1.15em)
  show heading: set text(size: 12.5pt)
  show heading: it => block(above: 2em, width: 100%, sticky: true, inset: (bottom: 0.45em), stroke: (bottom: 0.7pt), it.body)
  set page(
    paper: exam.size,
    margin: (x: 2cm, y: if exam.key { 2.2cm } else { 2.6cm }), // a paper leaves room for its QR codes
    header: text(size: 9pt)[#title #h(1fr) #exam.student #h(1em) Copy *#raw(exam.code)* #if not exam.key { h(16pt) }],
    footer: context align(center, quiet(counter(page).display((page, last) => [Page #page of #last], both: true))),
  )
  if exam.key {
    [
      #text(size: 1.6em, weight: "bold")[Key to copy #exam.code] #h(1fr) #exam.name

      Keep this from students until the exam is over. The small print under each answer lists what known mistakes give.
    ]
    for (number, each) in exam.questions.enumerate(start: 1) { solved-question(number, each) }
  } else {
    cover(exam)
    let shapes = exam.shape_of.map(((label, index)) => (label, exam.shapes.at(index))).to-dict()
    for (number, each) in exam.questions.enumerate(start: 1) { asked-question(number, each, shapes) }
    block(width: 100%, above: 2em)[#align(center, quiet[End of the exam.]) <end>]
    // An even number of pages keeps two students off one sheet when the merged file is printed on both sides.
    context if calc.odd(locate(<end>).page()) {
      page({ located("padding", 1cm, 1cm); align(center, quiet[This page is for rough work.]) })
    }
  }
}
