// Stands before each of the other templates. Strings from `data` are shown, and never evaluated.
#let data = json(bytes(sys.inputs.data))

// As Windows, macOS and Linux ship them. For a letter in none of these, Typst tries every font.
#let fallbacks = (
  "DejaVu Sans", "Microsoft YaHei", "Hiragino Sans GB", "Heiti SC", "Noto Sans CJK SC",
  "Segoe UI", "Geeza Pro", "Noto Sans Arabic",
)
#set document(date: none) // so that a rerun gives the same bytes

// Each word stands with its baseline at (x, y), where matplotlib put it.
#let picture(drawn) = block(width: drawn.width * 1in, height: drawn.height * 1in, {
  set text(font: fallbacks, top-edge: "baseline", bottom-edge: "baseline", overhang: false)
  set text(number-type: auto, number-width: auto, hyphenate: false)
  set par(justify: false)
  place(top + left, image(bytes(drawn.shapes), format: "svg", width: 100%, height: 100%))
  let room = 4000pt
  for word in drawn.words {
    let (side, back) = (start: (left, 0), middle: (center, 0.5), end: (right, 1)).at(word.anchor)
    let line = align(side, text(size: word.size * 1pt, fill: rgb(word.colour), word.text))
    place(top + left, dx: word.x * 1pt, dy: word.y * 1pt, rotate(
      word.angle * 1deg,
      origin: top + left,
      move(dx: -back * room, block(width: room, line)),
    ))
  }
})

