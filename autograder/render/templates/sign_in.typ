// An exam's sign-in list, with pages of its own for each pile of papers. exams/papers.py supplies the data.

#let main(exam) = {
  set document(title: "Sign-in list: " + exam.title)
  set text(font: "New Computer Modern", size: 10pt)
  show raw: set text(size: 1.15em)
  for pile in exam.piles {
    set page(
      paper: exam.size,
      margin: (x: 2cm, y: 2.2cm),
      header: text(size: 9pt)[#exam.title #h(1fr) #pile.title],
      footer: context align(center, text(size: 9pt, counter(page).display())),
    )
    pagebreak(weak: true)
    [
      #text(size: 1.6em, weight: "bold")[Sign-in list] #h(1fr) #text(size: 1.25em, pile.title)

      #if pile.rows.len() == 1 [This paper is] else [These #pile.rows.len() papers are, in this order,]
      on pages #pile.first to #pile.last of all-papers.pdf.
    ]
    table(
      columns: (auto, 5fr, 3fr, auto, 4.5cm),
      align: (right + horizon, ..(left + horizon,) * 4),
      inset: (x: 0.6em, y: 0.95em),
      stroke: (_, y) => (bottom: if y == 0 { 0.7pt } else { 0.4pt + luma(55%) }),
      table.header([], [*Name*], [*Student id*], [*Copy*], [*Signature*]),
      ..pile.rows.enumerate(start: 1).map(((number, (name, id, code))) => (
        text(fill: luma(35%))[#number], name, id.clusters().chunks(20).map(array.join).join(sym.zws), raw(code), [],
      )).flatten(),
    )
  }
}
