/*
 * gclife's other headers refer to libgclife only through weak functions. A program therefore links
 * and runs without the library, and still finds the library if it is preloaded.
 */
#ifndef GCLIFE_IMPORT_H
#define GCLIFE_IMPORT_H

#define GCLIFE_IMPORT __attribute__((__weak__, __visibility__("default")))

/*
 * GCLIFE_HAS tests whether such a function is loaded. Linkers leave its address for the loader to
 * fill in only if the code reads it from the global offset table. Compilers do that only in
 * position-independent code, so the test uses assembly.
 */
#if defined __x86_64__ && defined __LP64__
#define GCLIFE_LOAD_ADDRESS(name)                                                                  \
	"{movq " name "@GOTPCREL(%%rip), %0|mov %0, QWORD PTR " name "@GOTPCREL[rip]}"
#elif defined __aarch64__ && defined __LP64__
#define GCLIFE_LOAD_ADDRESS(name) "adrp %0, :got:" name "\n\tldr %0, [%0, :got_lo12:" name "]"
#endif

#ifdef GCLIFE_LOAD_ADDRESS
#define GCLIFE_HAS(function)                                                                       \
	(__extension__({                                                                           \
		unsigned long gclife_address;                                                      \
		__asm__(".weak " #function "\n\t" GCLIFE_LOAD_ADDRESS(#function)                   \
		        : "=r"(gclife_address));                                                   \
		gclife_address != 0;                                                               \
	}))
#else
#define GCLIFE_HAS(function) (function != 0)
#endif

#endif
