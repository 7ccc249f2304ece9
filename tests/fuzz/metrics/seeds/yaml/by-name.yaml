A:
  architectures:
    gfx9/gfx10: &counter
      block: SQ
      event: 4
  description: 'A "count" of <things> # and \ more'
B: {architectures: {gfx9: *counter}}
P:
  architectures:
    gfx9:
      expression: 100 * reduce(X,sum) / (A + B)
  description: >
    Two
    lines.
