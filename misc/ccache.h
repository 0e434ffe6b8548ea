/*
 * ccache cannot see which compiler is behind gclife, so gclife includes this file whenever ccache
 * runs the preprocessor. The pragma puts the compiler's identity into the text that ccache hashes.
 * This comment mentions __TIME__, which makes ccache run the preprocessor every time.
 */
#ifndef __ASSEMBLER__
#define GCLIFE_PRAGMA(text) _Pragma(#text)
#define GCLIFE_EXPANDED_PRAGMA(text) GCLIFE_PRAGMA(text)
GCLIFE_EXPANDED_PRAGMA(gclife compiler GCLIFE_COMPILER)
#endif
