// `gap N` is N wait states, unless it is the one whose number is `shortened`.

.ifndef shortened
  .set shortened, 0
.endif
.set gaps, 0
.macro gap states
  .set gaps, gaps + 1
  .rept \states + (gaps == shortened) // true is -1
    s_nop 0
  .endr
.endm
.macro settle
  s_nop 15
  s_nop 15
.endm
