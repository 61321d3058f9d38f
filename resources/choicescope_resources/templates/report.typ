// The PDF report. reporting/outline.py says what `data` holds.
#let accent = if data.greyscale { luma(15%) } else { rgb("#0b5583") }
#let quiet = luma(30%)
#let margin = (x: 20mm, top: 24mm, bottom: 22mm)
#let sheet = (a4: (210mm, 297mm), letter: (8.5in, 11in)).at(data.paper)
#let measure-of-page = sheet.at(0) - 2 * margin.x
#let height-of-page = sheet.at(1) - margin.top - margin.bottom
#let several = data.chapters.len() > 1

#set document(title: data.title)
#set text(font: ("Libertinus Serif", ..fallbacks), size: 10.5pt, lang: "en", region: "gb")
#set par(leading: 0.6em, spacing: 1em)
#set page(
  width: sheet.at(0),
  height: sheet.at(1),
  margin: margin,
  header: context {
    let page = here().page()
    let begun = query(heading.where(level: 1)).filter(it => it.location().page() <= page)
    if begun != () and begun.last().location().page() < page {
      set text(size: 8.5pt, fill: quiet)
      let chapter = data.chapters.at(begun.len() - 1)
      let marks = query(<table>).filter(it => it.location().page() < page)
      let running = if marks != () and marks.last().value != none [ · Table #marks.last().value, continued]
      grid(columns: (auto, 1fr), gutter: 2em, chapter.title + running, align(right, chapter.data))
    }
  },
  footer: context {
    set text(size: 8.5pt, fill: quiet)
    [Choicescope #data.version #h(1fr) #counter(page).display("1 of 1", both: true)]
  },
)
#show heading.where(level: 1): set text(size: 21pt, fill: accent, weight: "semibold")
#show heading.where(level: 1): set block(below: 0.6em)
#show heading.where(level: 2): it => block(
  width: 100%, above: 1.9em, below: 0.9em, sticky: true, inset: (bottom: 0.35em),
  stroke: (bottom: 0.5pt + luma(70%)),
  text(size: 13pt, fill: accent, weight: "semibold", it.body),
)
#show heading.where(level: 3): set text(size: 10.5pt, weight: "semibold")
#show heading.where(level: 3): set block(above: 1.5em, below: 0.7em)

// A long name with no spaces may break anywhere, rather than run off the page.
#show regex("[!-~\p{Latin}\p{Cyrillic}]{36,}"): it => it.text.clusters().map(box).join()

// A paragraph of the user's own that starts in Arabic or Hebrew runs from the right.
#let prose(words) = {
  let from-right = words.contains(regex("^\P{L}*[\p{Arabic}\p{Hebrew}]"))
  block(width: 100%, spacing: 1em, text(dir: if from-right { rtl } else { ltr }, par(words)))
}
#let small(body) = text(size: 9pt, fill: quiet, body)
#let aside(colour, lead, body) = block(
  width: 100%, inset: (left: 9pt, right: 7pt, y: 6pt), spacing: 0.7em,
  fill: colour.lighten(91%), stroke: (left: 2pt + colour),
  text(size: 9.5pt, [#strong(lead) #body]),
)
#let doubt(words) = aside(if data.greyscale { luma(45%) } else { rgb("#E69F00") }, "Take care:", words)
#let caption(kind, part) = heading(level: 3, outlined: false, bookmarked: true)[
  #text(fill: accent)[#kind #part.number.] #part.title
]

// On one page, unless it would take more than that share of one.
#let together(height, share, above: 1.6em, body) = block(
  breakable: height > share * height-of-page, above: above, width: 100%, body,
)
// For a few words only. Measuring takes as much time and memory as setting does.
#let height-of(body) = measure(block(width: measure-of-page, body)).height

#let show-figure(part) = for (place, drawn) in part.pictures.enumerate() {
  let tallest = height-of-page - 20mm
  let factor = calc.min(measure-of-page / (drawn.width * 1in), tallest / (drawn.height * 1in))
  let above = caption("Figure", if place == 0 { part } else { part + (title: "Continued") })
  let below = if place == part.pictures.len() - 1 {
    if part.caption != "" { block(above: 0.5em, small(part.caption)) }
    part.doubts.map(doubt).join()
  }
  context together(height-of(above + below) + factor * drawn.height * 1in, 0.94, {
    above + scale(factor * 100%, reflow: true, origin: top + left, picture(drawn)) + below
  })
}

#let gap = 4pt // on each side of a cell
#let hang = 1.35em // for stars and a closing parenthesis, so that digits line up

// The least width of each column, in which no number and no word of a heading is broken.
#let least-widths(part, size) = part.columns.map(column => {
  let wide(words) = calc.max(0pt, ..words.map(it => measure(text(size: size, it)).width))
  let cells = wide(column.longest) + if column.estimate { hang.em * size } else { 0pt }
  let words = wide(column.heading.split(" ") + column.longest.map(it => it.split(" ")).flatten())
  let third = wide((column.heading,)) / 2.6
  let wrapped = if column.numeric { cells } else { calc.min(cells, 11 * size) }
  let least = calc.min(calc.max(wrapped, words, third), 0.45 * measure-of-page)
  let most = calc.max(least, cells, calc.min(wide((column.heading,)), 9 * size))
  (least: least + 2 * gap + 0.5pt, most: most + 2 * gap + 0.5pt, wraps: cells > least)
})

// Columns in as few runs as fit the page, of about equal width. Each starts with the key columns.
#let runs(widths, keys) = {
  let total(places) = places.map(place => widths.at(place).least).sum(default: 0pt)
  let every = range(widths.len())
  if total(every) <= measure-of-page { return (every,) }
  while total(range(keys)) > 0.5 * measure-of-page { keys -= 1 }
  let (first, rest) = (every.slice(0, keys), every.slice(keys))
  let room = measure-of-page - total(first)
  let share = total(rest) / calc.ceil(total(rest) / room)
  let found = ((),)
  for place in rest {
    let taken = total(found.last())
    if taken >= share or (taken > 0pt and taken + widths.at(place).least > room) { found.push(()) }
    found.last().push(place)
  }
  found.map(run => first + run)
}

#let show-cell(cell, column) = {
  let (words, stars, error) = cell
  if not column.estimate { return words }
  words + box(width: hang, align(left, stars))
  if error != "" { linebreak() + error.slice(0, -1) + box(width: hang, align(left, ")")) }
}

#let show-run(part, places, widths, room) = {
  let (least, most) = ("least", "most").map(key => places.map(at => widths.at(at).at(key)).sum())
  let slack = if most > least { calc.clamp((room - least) / (most - least), 0, 1) } else { 0 }
  // A table that nearly fills the page is spread to its edges, and a smaller one is given air.
  let spare = calc.max(0pt, room - most) / places.len()
  let air = if most > 0.7 * room { spare } else { calc.min(spare, 10pt) }
  let columns = places.map(at => part.columns.at(at))
  table(
    columns: places.map(at => widths.at(at)).map(it => it.least + slack * (it.most - it.least) + air),
    stroke: none,
    inset: (x, y) => {
      let follows-number = x > 0 and columns.at(x - 1).numeric and not columns.at(x).numeric
      (left: gap + if follows-number { air } else { 0pt }, right: gap, y: if y == 0 { 4pt } else { 2.7pt })
    },
    fill: (_, y) => if part.rows.len() > 15 and y > 0 and calc.even(y) { luma(96.5%) },
    align: (x, y) => (if columns.at(x).numeric { right } else { left }) + (if y == 0 { bottom } else { top }),
    table.header(
      table.hline(stroke: 0.8pt),
      ..columns.map(it => pad(right: if it.estimate { calc.min(air, 5pt) } else { 0pt }, it.heading)),
      table.hline(stroke: 0.4pt),
    ),
    ..part.rows.map(row => places.map(at => show-cell(row.at(at), part.columns.at(at)))).flatten(),
    table.hline(stroke: 0.8pt),
  )
}

// No less than a run's height: a column is at least `least` wide, and a byte is under an em.
#let run-height(part, places, widths, size) = {
  let lines(words, at) = words.split("\n").map(line => {
    let (least, wraps) = widths.at(at)
    if wraps { calc.max(1, calc.ceil(line.len() * 0.9 * size / (least - 2 * gap))) } else { 1 }
  }).sum()
  let of-cell((words, _, error), at) = {
    lines(words, at) + if error == "" { 0 } else { 1 }
  }
  let rows = part.rows.map(row => calc.max(..places.map(at => of-cell(row.at(at), at))))
  let head = calc.max(4, ..places.map(at => lines(part.columns.at(at).heading, at)))
  (head, ..rows).map(count => count * 1.11 * size + 2pt).sum() + 10mm
}

#let show-table(part) = context {
  let sizes = (9pt, 8pt)
  let fits(size) = least-widths(part, size).map(it => it.least).sum(default: 0pt) <= measure-of-page
  let size = sizes.find(fits)
  size = if size == none { 8.5pt } else { size }
  let widths = least-widths(part, size)
  let parts = if widths == () { () } else { runs(widths, part.keys) }
  let heights = parts.map(run => if part.long { height-of-page } else { run-height(part, run, widths, size) })
  let notes = part.notes.map(note => block(spacing: 0.72em, small(note))).join()
  together(heights.sum(default: 0pt) + height-of(caption("Table", part) + notes), 0.8, {
    caption("Table", part)
    [#metadata(part.number)<table>] // and none at its end, for the head of the page
    if part.cut != "" { block(sticky: true, below: 0.7em, small(emph(part.cut))) }
    for (place, run) in parts.enumerate() {
      if place > 0 {
        block(sticky: true, above: 1.3em, below: 0.7em, small(emph[Table #part.number, continued: further columns]))
      }
      set text(size: size, number-width: "tabular")
      set par(leading: 0.45em)
      set table.cell(breakable: false)
      let body = show-run(part, run, widths, measure-of-page)
      block(spacing: 0.7em, together(heights.at(place), 0.8, above: 0pt, body))
    }
    notes
    [#metadata(none)<table>]
  })
}

#let show-chapter(chapter) = {
  heading(level: 1, numbering: if several { "1" }, chapter.title)
  if chapter.subtitle != "" { block(below: 1.2em, text(size: 12pt, fill: quiet, chapter.subtitle)) }
  if chapter.note != "" { aside(accent, "Note", chapter.note.split("\n").map(prose).join()) }

  if chapter.findings != () [== Findings]
  for (place, finding) in chapter.findings.enumerate() {
    if finding.doubt { doubt(finding.text) } else {
      text(size: if place == 0 { 12pt } else { 10.5pt }, par(finding.text))
    }
  }
  if chapter.sample != () [== Sample and exclusions]
  chapter.sample.map(par).join()

  [== Methods]
  par(justify: true, chapter.methods)
  if chapter.references != () { heading(level: 3, outlined: false)[References] }
  for line in chapter.references { text(size: 9.5pt, par(hanging-indent: 1.5em, spacing: 0.9em, line)) }

  if chapter.figures != () [== Figures]
  chapter.figures.map(show-figure).join()
  if chapter.tables != () [== Tables]
  chapter.tables.map(show-table).join()

  [== Settings]
  let settings = text(size: 9.5pt, table(
    columns: (2fr, 3fr),
    stroke: (_, y) => if y > 0 { (top: 0.3pt + luma(85%)) },
    inset: (left: 0pt, right: 10pt, y: 4pt),
    ..chapter.settings.map(((name, value)) => (text(fill: quiet, name), value)).flatten(),
  ))
  context together(height-of(settings), 0.6, above: 0.9em, settings)

  if chapter.bibtex != "" [== BibTeX]
  for entry in chapter.bibtex.split("\n\n") {
    block(breakable: false, spacing: 1em, text(size: 9pt, raw(entry.trim())))
  }
  if chapter.appendix != () [#pagebreak(weak: true)
  == Long tables]
  chapter.appendix.map(show-table).join()
}

#if several {
  v(22mm)
  block(below: 1.2em, text(size: 28pt, fill: accent, weight: "semibold", data.title))
  block(below: 3em, text(size: 12pt, fill: quiet)[A report of #data.chapters.len() analyses])
  show outline.entry.where(level: 1): it => context {
    let chapter = data.chapters.at(counter(heading).at(it.element.location()).first() - 1)
    set text(weight: "semibold")
    block(above: 1.5em, link(it.element.location(), it.indented(it.prefix(), {
      it.body() + h(0.8em) + text(weight: "regular", fill: quiet, chapter.subtitle)
      h(1fr) + it.page()
    })))
  }
  outline(title: none, depth: if data.chapters.len() > 3 { 1 } else { 2 }, indent: 1.4em)
  v(2em)
  data.missing.map(doubt).join()
}
#for chapter in data.chapters {
  pagebreak(weak: true)
  show-chapter(chapter)
}
#if not several and data.missing != () [== Not in this report #data.missing.map(doubt).join()]
