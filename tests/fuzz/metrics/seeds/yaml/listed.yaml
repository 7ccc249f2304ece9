---
rocprofiler-sdk:
  counters-schema-version: 1
  counters:
  - name: A
    description: "A\tcount"
    definitions:
    - architectures: [gfx9, gfx10]
      block: SQ
      event: 4
  - name: P
    properties: []
    definitions:
    - architectures:
      - gfx9
      expression: accumulate(A, HIGH_RES) / reduce(X,max)
    - architectures: gfx10
      expression: select(X,[DIMENSION_XCC=[0]])
