/*
 * Goes from a frame to its caller's by the call frame information. It trusts neither the stack nor
 * the tables: whatever they lead to is proved readable first. It is safe in a signal handler.
 */
#ifndef GCLIFE_CFI_WALK_H
#define GCLIFE_CFI_WALK_H

#include "base/readable.h"
#include "cfi.h"

struct cfi_frame {
	uintptr_t address; /* a return address, or the instruction that a signal interrupted */
	bool is_interrupted;
	uint64_t known; /* a bit for each of the registers */
	uintptr_t registers[PROCESSOR_REGISTERS];
};

enum cfi_kind {
	CFI_DESCRIBED,     /* the tables cover it */
	CFI_OUTERMOST,     /* they say that it has no caller */
	CFI_SIGNAL_RETURN, /* the kernel's frame below a signal handler */
	CFI_UNDESCRIBED,   /* code without tables, as a JIT compiler makes */
	CFI_NO_FRAME,      /* no call leads there, as with the dummy at the end of a coroutine */
};

/* Fills in `cfi` for the first two kinds. */
enum cfi_kind cfi_examine(const struct cfi_frame *frame, struct cfi *cfi);

/* These two give false if the caller cannot be found. `proved` is as for readable_copy(). */
bool cfi_step(struct cfi_frame *frame, const struct cfi *cfi, struct span *proved);
bool cfi_step_over_signal(struct cfi_frame *frame, struct span *proved);

#endif
