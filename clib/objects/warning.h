/* libgc's warning of a very large block, which goes on to the program's own hook. */
#ifndef GCLIFE_WARNING_H
#define GCLIFE_WARNING_H

#include "libgc/libgc.h"

/* Needs the control lock. From then on the warning sets self.large_block. */
void warning_hook(void);
void warning_set_program_hook(GC_warn_proc hook);
GC_warn_proc warning_program_hook(void);

#endif
