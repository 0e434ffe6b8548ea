/*
 * Steps from a frame to its caller's by the call frame information. These functions trust neither
 * the stack nor the tables, and prove every address readable before they read it. They are safe in
 * a signal handler.
 */
#ifndef GCLIFE_CFI_WALK_H
#define GCLIFE_CFI_WALK_H

#include "base/readable.h"
#include "cfi.h"

struct cfi_frame {
	uintptr_t address; /* a return address, or the instruction that a signal interrupted */
	bool is_interrupted;
	uint64_t known; /* a bit for each register whose value is known */
	uintptr_t registers[PROCESSOR_REGISTERS];
};

enum cfi_kind {
	CFI_DESCRIBED,     /* the tables say how to find the frame's caller */
	CFI_OUTERMOST,     /* the tables say that the frame has no caller */
	CFI_SIGNAL_RETURN, /* the kernel's frame below a signal handler */
	CFI_UNDESCRIBED,   /* code without tables, as a JIT compiler makes */
	CFI_NO_FRAME,      /* the address follows no call, like a coroutine's dummy one */
};

/* Classifies a frame. For CFI_DESCRIBED and CFI_OUTERMOST it also fills in `cfi`. */
enum cfi_kind cfi_examine(const struct cfi_frame *frame, struct cfi *cfi);

/* These two return false if the caller cannot be found. For `proved`, see readable_copy(). */
bool cfi_step(struct cfi_frame *frame, const struct cfi *cfi, struct span *proved);
bool cfi_step_over_signal(struct cfi_frame *frame, struct span *proved);

#endif
