% Thirty-two bars for piano.
\version "2.24.0"
theme = \relative c'' { c8( d e f) g4-. g-. | a8\p\< b c a g2\f | <f a>4 <e g> \tuplet 3/2 { d8 e f } e4 | d8.[ c16 b8 d] c2 | }
low = \relative c { \clef bass c4 e g e | f a e c | d c b c | g' g, c2 | }
\score { \new PianoStaff << \new Staff \repeat unfold 8 \theme \new Staff \repeat unfold 8 \low >> \layout {} }
