// One figure, on a page of its own size.
#set page(width: data.width * 1in, height: data.height * 1in, margin: 0pt, fill: white)
#picture(data)
