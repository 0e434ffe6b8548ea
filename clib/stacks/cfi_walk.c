#include "cfi_walk.h"

#include "base/dynamic.h"

/* The operations of DWARF expressions, DW_OP_*, that compilers and linkers use for frames. */
enum {
	OP_DEREF = 0x06,
	OP_CONST1U = 0x08,
	OP_CONST8S = 0x0f,
	OP_CONSTU = 0x10,
	OP_CONSTS = 0x11,
	OP_DROP = 0x13,
	OP_AND = 0x1a,
	OP_MINUS = 0x1c,
	OP_MUL = 0x1e,
	OP_PLUS = 0x22,
	OP_PLUS_UCONST = 0x23,
	OP_SHL = 0x24,
	OP_GE = 0x2a,
	OP_LIT0 = 0x30,
	OP_LIT31 = 0x4f,
	OP_BREG0 = 0x70,
	OP_BREG31 = 0x8f,
};

enum { MOST_VALUES = 8 };

struct evaluation {
	const struct cfi_frame *frame;
	struct span *proved;
	struct cursor code;
	unsigned depth;
	uintptr_t values[MOST_VALUES];
};

static bool read_register(const struct cfi_frame *frame, uint64_t number, uintptr_t *value)
{
	if (number >= PROCESSOR_REGISTERS || !(frame->known >> number & 1))
		return false;
	*value = frame->registers[number];
	return true;
}

static bool read_word(struct span *proved, uintptr_t address, uintptr_t *value)
{
	return readable_copy(proved, address, value, sizeof *value);
}

static void push(struct evaluation *state, uintptr_t value)
{
	if (!(state->code.has_failed |= state->depth == MOST_VALUES))
		state->values[state->depth++] = value;
}

static uintptr_t pop(struct evaluation *state)
{
	return (state->code.has_failed |= !state->depth) ? 0 : state->values[--state->depth];
}

static uintptr_t combine(struct evaluation *state, uint64_t operation)
{
	const uintptr_t right = pop(state), left = pop(state);
	switch (operation) {
	case OP_AND:
		return left & right;
	case OP_MINUS:
		return left - right;
	case OP_MUL:
		return left * right;
	case OP_PLUS:
		return left + right;
	case OP_SHL:
		return right < 64 ? left << right : 0;
	case OP_GE:
		return (intptr_t)left >= (intptr_t)right;
	default:
		state->code.has_failed = true;
		return 0;
	}
}

/* Returns the value that an operation pushes. */
static uintptr_t result_of(struct evaluation *state, uint64_t operation)
{
	struct cursor *code = &state->code;
	uintptr_t value = 0;
	if (operation >= OP_LIT0 && operation <= OP_LIT31)
		return operation - OP_LIT0;
	if (operation >= OP_CONST1U && operation <= OP_CONST8S) {
		const size_t bytes = (size_t)1 << (operation - OP_CONST1U) / 2;
		return operation & 1 ? (uintptr_t)cursor_signed(code, bytes)
		                     : cursor_unsigned(code, bytes);
	}
	if (operation == OP_CONSTU || operation == OP_CONSTS)
		return cursor_leb128(code, operation == OP_CONSTS);
	if (operation == OP_PLUS_UCONST) {
		value = pop(state);
		return value + cursor_uleb128(code);
	}
	if (operation >= OP_BREG0 && operation <= OP_BREG31) {
		code->has_failed |= !read_register(state->frame, operation - OP_BREG0, &value);
		return value + (uintptr_t)cursor_sleb128(code);
	}
	if (operation != OP_DEREF)
		return combine(state, operation);
	if (!read_word(state->proved, pop(state), &value))
		code->has_failed = true;
	return value;
}

/* On entry `*value` is the first value on the expression's stack. On return it is the result. */
static bool evaluate(const struct cfi_frame *frame, struct span *proved, struct cursor code,
                     uintptr_t *value)
{
	struct evaluation state = {frame, proved, code, 1, {*value}};
	while (cursor_has_more(&state.code)) {
		const uint64_t operation = cursor_unsigned(&state.code, 1);
		if (operation == OP_DROP)
			pop(&state);
		else
			push(&state, result_of(&state, operation));
	}
	*value = pop(&state);
	return !state.code.has_failed;
}

static bool find_cfa(const struct cfi_frame *frame, const struct cfi *cfi, struct span *proved,
                     uintptr_t *cfa)
{
	if (cfi->row.cfa_is_expression)
		return evaluate(frame, proved, cfi_expression(cfi, cfi->row.cfa_expression), cfa);
	if (!read_register(frame, cfi->row.cfa_register, cfa))
		return false;
	*cfa += (uintptr_t)cfi->row.cfa_offset;
	return true;
}

/* On entry `*value` is the CFA. On return it is the value that the register has in the caller. */
static bool recover(const struct cfi_frame *frame, const struct cfi *cfi, struct span *proved,
                    unsigned number, uintptr_t *value)
{
	const int32_t operand = cfi->row.operands[number];
	switch (cfi->row.places[number]) {
	case CFI_UNCHANGED:
		return number == PROCESSOR_STACK_POINTER || read_register(frame, number, value);
	case CFI_AT_OFFSET:
		return read_word(proved, *value + (uintptr_t)operand, value);
	case CFI_IS_OFFSET:
		*value += (uintptr_t)operand;
		return true;
	case CFI_IN_REGISTER:
		return read_register(frame, (uint64_t)operand, value);
	case CFI_AT_EXPRESSION:
		return evaluate(frame, proved, cfi_expression(cfi, operand), value) &&
		       read_word(proved, *value, value);
	case CFI_IS_EXPRESSION:
		return evaluate(frame, proved, cfi_expression(cfi, operand), value);
	default:
		return false;
	}
}

bool cfi_step(struct cfi_frame *frame, const struct cfi *cfi, struct span *proved)
{
	struct cfi_frame caller = {0};
	uintptr_t cfa = 0, stack = 0;
	if (!find_cfa(frame, cfi, proved, &cfa))
		return false;
	for (unsigned number = 0; number < PROCESSOR_REGISTERS; number++) {
		caller.registers[number] = cfa;
		if (recover(frame, cfi, proved, number, &caller.registers[number]))
			caller.known |= (uint64_t)1 << number;
	}
	if (!read_register(&caller, PROCESSOR_RETURN_ADDRESS, &caller.address) ||
	    !read_register(&caller, PROCESSOR_STACK_POINTER, &stack))
		return false;
	caller.address = processor_code_address(caller.address);
	/* A step that leads back to the same frame or return address would repeat for ever. */
	if (caller.address == frame->address &&
	    (stack == frame->registers[PROCESSOR_STACK_POINTER] ||
	     cfi->row.places[PROCESSOR_RETURN_ADDRESS] == CFI_UNCHANGED))
		return false;
	*frame = caller;
	return true;
}

bool cfi_step_over_signal(struct cfi_frame *frame, struct span *proved)
{
	const uintptr_t context = frame->registers[PROCESSOR_STACK_POINTER] + PROCESSOR_CONTEXT_AT;
	for (unsigned number = 0; number < PROCESSOR_REGISTERS; number++)
		if (!read_word(proved, context + processor_register_offset(number),
		               &frame->registers[number]))
			return false;
	frame->known = UINT64_MAX;
	frame->is_interrupted = true;
	return read_word(proved, context + PROCESSOR_INSTRUCTION_OFFSET, &frame->address);
}

/* Code in a module is known to be readable without a system call. */
static struct span proof_for_code(uintptr_t address)
{
	struct dl_find_object module;
	return module_find((const void *)address, &module)
	               ? dynamic_readable_segment(&module, address)
	               : (struct span){0};
}

static bool is_signal_return(struct span *proved, uintptr_t address)
{
	static const uint8_t expected[] = PROCESSOR_SIGNAL_RETURN;
	uint8_t code[sizeof expected];
	return readable_copy(proved, address, code, sizeof code) &&
	       memcmp(code, expected, sizeof code) == 0;
}

/* The call may be the first instruction of a mapping. The bytes before it then count as 0. */
static bool follows_call(struct span *proved, uintptr_t address)
{
	uint8_t code[PROCESSOR_LONGEST_CALL] = {0};
	const size_t in_page = (address - 1) % SMALLEST_PAGE + 1;
	return (readable_copy(proved, address - sizeof code, code, sizeof code) ||
	        (in_page < sizeof code && readable_copy(proved, address - in_page,
	                                                code + sizeof code - in_page, in_page))) &&
	       processor_ends_in_call(code);
}

enum cfi_kind cfi_examine(const struct cfi_frame *frame, struct cfi *cfi)
{
	struct span proved = proof_for_code(frame->address);
	if (is_signal_return(&proved, frame->address))
		return CFI_SIGNAL_RETURN;
	if (!frame->is_interrupted && !follows_call(&proved, frame->address))
		return CFI_NO_FRAME;
	/* After a call that never returns, the return address may lie in the next function. */
	if (!cfi_find(frame->address - !frame->is_interrupted, cfi))
		return CFI_UNDESCRIBED;
	return cfi->row.places[PROCESSOR_RETURN_ADDRESS] == CFI_UNDEFINED ? CFI_OUTERMOST
	                                                                  : CFI_DESCRIBED;
}
