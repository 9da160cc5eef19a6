# Turns the parts of one --help text whose headings match `parts` into roff. The part before any heading is "Usage".

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  sub(/^ +/, "", text)
  return "\\&" text
}

BEGIN { part = "Usage"; help_column = 30 }
/^[A-Z][a-z ]*:$/ { part = substr($0, 1, length($0) - 1); next }
part !~ "^(" parts ")$" || /^$/ { next }

/^Usage: / { print ".SS \"" escaped(substr($0, 8)) "\""; next }
part == "Usage" { print escaped($0); next }
part == "Examples" { print (examples++ ? ".br" : ".PP\nExamples:\n.RS\n.EX"); print escaped($0); next }

# An entry too long for its column has its help on the next line.
/^  [^ ]/ {
  width = substr($0, help_column, 1) == " " && length($0) > help_column ? help_column : length($0)
  term = substr($0, 1, width)
  sub(/ +$/, "", term)
  print ".TP\n\\fB" escaped(term) "\\fR"
  $0 = substr($0, width + 1)
}
/[^ ]/ { print escaped($0) }

END { if (examples) print ".EE\n.RE" }
