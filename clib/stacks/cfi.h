/*
 * Reads the call frame information in a module's .eh_frame, which says for each instruction where
 * its function has saved its caller's registers. It reads only within the module's loaded segments,
 * takes no lock, and is safe in a signal handler.
 */
#ifndef GCLIFE_CFI_H
#define GCLIFE_CFI_H

#include "base/cursor.h"

/* The canonical frame address (CFA) is the caller's stack pointer before its call. */
enum cfi_place {
	CFI_UNCHANGED,
	CFI_UNDEFINED,
	CFI_AT_OFFSET, /* saved at the CFA plus the operand */
	CFI_IS_OFFSET, /* the value is the CFA plus the operand */
	CFI_IN_REGISTER,
	CFI_AT_EXPRESSION,
	CFI_IS_EXPRESSION,
};

/* One row of the call frame table. It is kept small, because a walk may run on a small stack. */
struct cfi_row {
	int32_t cfa_offset, cfa_expression; /* the offset is from cfa_register */
	uint8_t cfa_register;
	bool cfa_is_expression;
	uint8_t places[PROCESSOR_REGISTERS]; /* enum cfi_place, by DWARF's register numbers */
	int32_t operands[PROCESSOR_REGISTERS];
};

/* The call frame information for one instruction. */
struct cfi {
	struct cfi_row row;
	struct cursor segment; /* contains the tables; an expression is an offset into it */
};

/* Returns false if no table covers the instruction, or if the table is malformed. */
bool cfi_find(uintptr_t instruction, struct cfi *cfi);
/* Returns the bytes of the DWARF expression that an operand of the row refers to. */
struct cursor cfi_expression(const struct cfi *cfi, int32_t operand);

#endif
