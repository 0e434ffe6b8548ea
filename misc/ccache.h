/*
 * gclife adds this to the preprocessing that ccache asks for, since ccache cannot see the compiler
 * behind gclife. The pragma tells compilers apart in the text that ccache hashes. And because this
 * file names __TIME__, ccache always asks for that text.
 */
#ifndef __ASSEMBLER__
#define GCLIFE_PRAGMA(text) _Pragma(#text)
#define GCLIFE_EXPANDED_PRAGMA(text) GCLIFE_PRAGMA(text)
GCLIFE_EXPANDED_PRAGMA(gclife compiler GCLIFE_COMPILER)
#endif
