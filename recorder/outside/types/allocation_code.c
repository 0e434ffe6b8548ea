/*
 * The code after a call is interpreted just far enough to know which registers and stack slots hold
 * a constant or the new object. The result of any other operation is unknown.
 */
#include "allocation_code.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum { CALL_OPCODE = 0xe8, CALL_BYTES = 5, LONGEST_SETUP = 32, LARGEST_INSTANCE = 1 << 24 };
enum { STEPS_TO_ID = 400, STEPS_TO_RETURN = 4000, MOST_BRANCHES = 32 };

/* The general registers, in the order of their encoding, and then the vector registers. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R12 = 12, GENERAL = 16, REGISTERS = 32, SLOTS = 8 };

struct value {
	/* The last three are addresses: `number` bytes after the object, rsp or rbp at the call. */
	enum { UNKNOWN, CONSTANT, IN_OBJECT, IN_STACK, IN_FRAME } kind;
	uint64_t number;
};

struct state {
	uintptr_t at;
	struct value registers[REGISTERS];
	struct value slots[SLOTS]; /* the places on the stack that hold the object's address */
};

struct instruction {
	ZydisDecodedInstruction head;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

struct search {
	const struct code *code;
	ZydisDecoder decoder;
	uint32_t id;
	bool is_returned;
};

static bool decode(const struct search *search, uintptr_t at, struct instruction *instruction)
{
	const struct code *code = search->code;
	const size_t offset = at - code->start;
	return offset < code->size &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeFull(&search->decoder, code->bytes + offset,
	                                           code->size - offset, &instruction->head,
	                                           instruction->operands));
}

/* Returns null for a register that is not followed, such as the flags. */
static struct value *register_of(struct state *state, ZydisRegister name)
{
	const ZydisRegister whole =
	        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
	if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
		return &state->registers[whole - ZYDIS_REGISTER_RAX];
	if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM15)
		return &state->registers[GENERAL + whole - ZYDIS_REGISTER_ZMM0];
	return NULL;
}

static bool are_equal(struct value a, struct value b)
{
	return a.kind == b.kind && a.number == b.number;
}

static bool is_object(struct value value)
{
	return are_equal(value, (struct value){IN_OBJECT, 0});
}

/* `state->at` is already that of the next instruction, to which rip-relative addresses refer. */
static struct value address_of(struct state *state, const ZydisDecodedOperand *operand)
{
	const struct value *base = register_of(state, operand->mem.base);
	struct value address =
	        operand->mem.base == ZYDIS_REGISTER_RIP    ? (struct value){CONSTANT, state->at}
	        : operand->mem.base == ZYDIS_REGISTER_NONE ? (struct value){CONSTANT, 0}
	        : base                                     ? *base
	                                                   : (struct value){0};
	address.number += (uint64_t)operand->mem.disp.value;
	return operand->mem.index == ZYDIS_REGISTER_NONE &&
	                       operand->mem.segment != ZYDIS_REGISTER_FS
	               ? address
	               : (struct value){0};
}

static struct value *slot_at(struct state *state, struct value address)
{
	for (struct value *slot = state->slots; slot < state->slots + SLOTS; slot++)
		if (slot->kind == address.kind && (!address.kind || slot->number == address.number))
			return slot;
	return NULL;
}

static struct value cut(struct value value, unsigned bits)
{
	if (bits >= 64)
		return value;
	return value.kind == CONSTANT && bits == 32
	               ? (struct value){CONSTANT, (uint32_t)value.number}
	               : (struct value){0};
}

static struct value load(const struct search *search, struct state *state, struct value address)
{
	const struct target *target = search->code->target;
	uint64_t number;
	if (address.kind == CONSTANT &&
	    target->read(target, address.number, &number, sizeof number))
		return (struct value){CONSTANT, number};
	return (struct value){address.kind && slot_at(state, address) ? IN_OBJECT : UNKNOWN, 0};
}

static struct value get(const struct search *search, struct state *state,
                        const ZydisDecodedOperand *operand)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return (struct value){CONSTANT, operand->imm.value.u};
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return cut(load(search, state, address_of(state, operand)), operand->size);
	const struct value *held = register_of(state, operand->reg.value);
	return held ? cut(*held, operand->size) : (struct value){0};
}

/* Returns false if the object begins with something that is not a constant. */
static bool store(struct search *search, struct state *state, struct value address,
                  struct value value)
{
	if (is_object(address) && !search->id) {
		search->id = value.kind == CONSTANT ? (uint32_t)value.number : 0;
		return value.kind == CONSTANT;
	}
	if (address.kind != IN_STACK && address.kind != IN_FRAME)
		return true;
	struct value *slot = slot_at(state, address);
	if (slot)
		*slot = (struct value){0};
	if (is_object(value) && (slot = slot_at(state, (struct value){0})))
		*slot = address;
	return true;
}

static bool put(struct search *search, struct state *state, const ZydisDecodedOperand *operand,
                struct value value)
{
	value = cut(value, operand->size);
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return store(search, state, address_of(state, operand), value);
	struct value *held = register_of(state, operand->reg.value);
	if (held)
		*held = value;
	return true;
}

static void forget_after_call(struct state *state)
{
	for (int i = 0; i < REGISTERS; i++)
		if (i != RBX && i != RSP && i != RBP && (i < R12 || i >= GENERAL))
			state->registers[i] = (struct value){0};
}

static bool forget_results(struct search *search, struct state *state,
                           const struct instruction *instruction)
{
	bool goes_on = true;
	for (int i = 0; i < instruction->head.operand_count; i++)
		if (instruction->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			goes_on &= put(search, state, &instruction->operands[i], (struct value){0});
	return goes_on;
}

static bool has_one_register(const struct instruction *instruction)
{
	const ZydisDecodedOperand *operands = instruction->operands;
	return operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       operands[0].reg.value == operands[1].reg.value;
}

/* Carries out an instruction that is not a jump. Returns false if the path is of no more use. */
static bool execute(struct search *search, struct state *state,
                    const struct instruction *instruction)
{
	const ZydisDecodedOperand *to = instruction->operands, *from = to + 1;
	struct value value;
	switch (instruction->head.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVD:
	case ZYDIS_MNEMONIC_MOVQ:
	case ZYDIS_MNEMONIC_MOVSD:
	case ZYDIS_MNEMONIC_MOVAPS:
	case ZYDIS_MNEMONIC_MOVUPS:
	case ZYDIS_MNEMONIC_MOVAPD:
	case ZYDIS_MNEMONIC_MOVUPD:
	case ZYDIS_MNEMONIC_MOVDQA:
	case ZYDIS_MNEMONIC_MOVDQU:
	case ZYDIS_MNEMONIC_VMOVAPS:
	case ZYDIS_MNEMONIC_VMOVUPS:
	case ZYDIS_MNEMONIC_VMOVDQA:
	case ZYDIS_MNEMONIC_VMOVDQU:
		return put(search, state, to, get(search, state, from));
	case ZYDIS_MNEMONIC_LEA:
		return put(search, state, to, address_of(state, from));
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_XORPS:
	case ZYDIS_MNEMONIC_XORPD:
	case ZYDIS_MNEMONIC_PXOR:
	case ZYDIS_MNEMONIC_VXORPS:
	case ZYDIS_MNEMONIC_VPXOR:
		return put(search, state, to,
		           (struct value){has_one_register(instruction) ? CONSTANT : UNKNOWN, 0});
	case ZYDIS_MNEMONIC_ADD:
		value = get(search, state, to);
		value.number += from->imm.value.u;
		return put(search, state, to,
		           from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? value : (struct value){0});
	case ZYDIS_MNEMONIC_CALL:
		forget_after_call(state);
		return true;
	case ZYDIS_MNEMONIC_RET:
		search->is_returned |= is_object(state->registers[RAX]);
		return false;
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD2:
		return false;
	default:
		return forget_results(search, state, instruction);
	}
}

static bool holds_object(const struct state *state)
{
	for (int i = 0; i < REGISTERS; i++)
		if (state->registers[i].kind == IN_OBJECT || (i < SLOTS && state->slots[i].kind))
			return true;
	return false;
}

/* Returns where a direct jump leads, or 0 for any other instruction. */
static uintptr_t jump_target(const struct state *state, const struct instruction *instruction)
{
	const ZydisInstructionCategory category = instruction->head.meta.category;
	return (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) &&
	                       instruction->operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE
	               ? state->at + instruction->operands->imm.value.u
	               : 0;
}

/* Follows the paths from a call, depth first, until the id is stored or the object is returned. */
static void follow(struct search *search, uintptr_t return_address, bool wants_return)
{
	struct state paths[MOST_BRANCHES];
	g_autoptr(GHashTable) jumps = g_hash_table_new(NULL, NULL);
	int count = 1;
	paths[0] = (struct state){
	        .at = return_address,
	        .registers = {
	                [RAX] = {IN_OBJECT, 0}, [RSP] = {IN_STACK, 0}, [RBP] = {IN_FRAME, 0}}};
	for (int steps = wants_return ? STEPS_TO_RETURN : STEPS_TO_ID;
	     steps && count && !(wants_return ? search->is_returned : search->id); steps--) {
		struct state *state = &paths[count - 1];
		struct instruction instruction;
		if (!holds_object(state) || !decode(search, state->at, &instruction)) {
			count--;
			continue;
		}
		state->at += instruction.head.length;
		const uintptr_t target = jump_target(state, &instruction);
		const bool is_new = target && g_hash_table_add(jumps, GSIZE_TO_POINTER(state->at));
		if (instruction.head.meta.category == ZYDIS_CATEGORY_UNCOND_BR) {
			state->at = is_new ? target : 0;
		} else if (!target) {
			count -= !execute(search, state, &instruction);
		} else if (!is_new) {
			count--;
		} else if (count < MOST_BRANCHES) {
			paths[count++] = *state;
			state->at = target;
		}
	}
}

/* Optimised code has `mov edi, SIZE`. Other code clears eax, moves it to edi, and adds the size. */
static bool may_begin_setup(const uint8_t *bytes)
{
	return (bytes[0] == 0xbf && !bytes[4]) || memcmp(bytes, "\x31\xc0\x89\xc7", 4) == 0;
}

/* Returns the constant in rdi if the instructions from `start` lead straight to the call, or 0. */
static uint64_t argument_from(struct search *search, uintptr_t start, uintptr_t call)
{
	struct state state = {.at = start};
	struct instruction instruction;
	while (state.at < call && decode(search, state.at, &instruction)) {
		state.at += instruction.head.length;
		if (instruction.head.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE ||
		    !execute(search, &state, &instruction))
			return 0;
	}
	return state.at == call && state.registers[RDI].kind == CONSTANT
	               ? state.registers[RDI].number
	               : 0;
}

static uint32_t size_before(struct search *search, size_t call)
{
	const struct code *code = search->code;
	uint64_t size = 0;
	for (size_t back = 4; !size && back <= MIN(call, LONGEST_SETUP); back++)
		if (may_begin_setup(code->bytes + call - back))
			size = argument_from(search, code->start + call - back, code->start + call);
	return size < LARGEST_INSTANCE && size % sizeof(uint32_t) == 0 ? (uint32_t)size : 0;
}

static struct search search_in(const struct code *code)
{
	struct search search = {.code = code};
	ZydisDecoderInit(&search.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return search;
}

GArray *allocations_find(const struct code *code)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(struct allocation));
	struct search search = search_in(code);
	for (size_t call = 0; call + CALL_BYTES <= code->size; call++) {
		if (code->bytes[call] != CALL_OPCODE)
			continue;
		int32_t distance;
		memcpy(&distance, code->bytes + call + 1, sizeof distance);
		struct allocation allocation = {.return_address = code->start + call + CALL_BYTES};
		allocation.callee = allocation.return_address + (uintptr_t)(intptr_t)distance;
		if (allocation.callee - code->start >= code->size ||
		    !(allocation.size = size_before(&search, call)))
			continue;
		search.id = 0;
		follow(&search, allocation.return_address, false);
		if ((allocation.id = search.id))
			g_array_append_val(found, allocation);
	}
	return found;
}

bool allocation_is_returned(const struct code *code, const struct allocation *allocation)
{
	struct search search = search_in(code);
	follow(&search, allocation->return_address, true);
	return search.is_returned;
}
