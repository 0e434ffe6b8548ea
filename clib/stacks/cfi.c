#include "cfi.h"

#include "base/dynamic.h"

/* The encodings of pointers, DW_EH_PE_*: a format in the low four bits, and a base above them. */
enum {
	FORMAT_WORD = 0x00,
	FORMAT_ULEB128 = 0x01,
	FORMAT_UDATA2 = 0x02,
	FORMAT_UDATA4 = 0x03,
	FORMAT_UDATA8 = 0x04,
	FORMAT_SLEB128 = 0x09,
	FORMAT_SDATA2 = 0x0a,
	FORMAT_SDATA4 = 0x0b,
	FORMAT_SDATA8 = 0x0c,
	FORMAT_MASK = 0x0f,
	FROM_ITS_PLACE = 0x10,
	FROM_HEADER = 0x30,
};

/* The instructions, DW_CFA_*. The last three have an operand in their low six bits. */
enum {
	NOP,
	SET_LOC,
	ADVANCE_LOC1,
	ADVANCE_LOC2,
	ADVANCE_LOC4,
	OFFSET_EXTENDED,
	RESTORE_EXTENDED,
	UNDEFINED,
	SAME_VALUE,
	REGISTER,
	REMEMBER_STATE,
	RESTORE_STATE,
	DEF_CFA,
	DEF_CFA_REGISTER,
	DEF_CFA_OFFSET,
	DEF_CFA_EXPRESSION,
	EXPRESSION,
	OFFSET_EXTENDED_SF,
	DEF_CFA_SF,
	DEF_CFA_OFFSET_SF,
	VAL_OFFSET,
	VAL_OFFSET_SF,
	VAL_EXPRESSION,
	NEGATE_RA_STATE = 0x2d,
	GNU_ARGS_SIZE = 0x2e,
	ADVANCE_LOC = 0x40,
	OFFSET = 0x80,
	RESTORE = 0xc0,
};

enum { MOST_REMEMBERED = 3, NO_REGISTER = UINT8_MAX };

/* What a common information entry (CIE) says for all the functions that refer to it. */
struct common {
	uint64_t code_factor, data_factor;
	uint8_t encoding;
	bool has_augmentation;
	struct cursor instructions;
};

/* The state of the interpreter that runs the instructions to build a row. */
struct machine {
	struct cfi *cfi;
	struct common common;
	struct cursor code;
	uintptr_t location;
	unsigned depth;
	struct cfi_row initial, remembered[MOST_REMEMBERED];
};

static uint64_t read_number(struct cursor *cursor, uint64_t encoding)
{
	switch (encoding & FORMAT_MASK) {
	case FORMAT_WORD:
	case FORMAT_UDATA8:
	case FORMAT_SDATA8:
		return cursor_unsigned(cursor, 8);
	case FORMAT_UDATA2:
		return cursor_unsigned(cursor, 2);
	case FORMAT_UDATA4:
		return cursor_unsigned(cursor, 4);
	case FORMAT_SDATA2:
		return (uint64_t)cursor_signed(cursor, 2);
	case FORMAT_SDATA4:
		return (uint64_t)cursor_signed(cursor, 4);
	case FORMAT_ULEB128:
	case FORMAT_SLEB128:
		return cursor_leb128(cursor, (encoding & FORMAT_MASK) == FORMAT_SLEB128);
	default:
		cursor->has_failed = true;
		return 0;
	}
}

static uintptr_t read_address(struct cursor *cursor, uint64_t encoding)
{
	const uintptr_t base = encoding & FROM_ITS_PLACE ? (uintptr_t)cursor->at : 0;
	cursor->has_failed |= encoding > (FROM_ITS_PLACE | FORMAT_MASK);
	return base + read_number(cursor, encoding);
}

static struct cursor cursor_at(struct cursor segment, uintptr_t address)
{
	cursor_take(&segment, address - (uintptr_t)segment.at);
	return segment;
}

static struct cursor segment_around(const struct dl_find_object *module, uintptr_t address)
{
	const struct span span = dynamic_readable_segment(module, address);
	return (struct cursor){(const uint8_t *)span.start, (const uint8_t *)span.end, !span.end};
}

/*
 * Searches .eh_frame_hdr for the last entry that starts at or before an instruction, or returns 0.
 */
static uintptr_t search(const struct dl_find_object *module, uintptr_t instruction)
{
	enum { HEADER_VERSION = 1, PAIR_BYTES = 8 };
	const uintptr_t header = (uintptr_t)module->dlfo_eh_frame;
	struct cursor table = cursor_at(segment_around(module, header), header);
	const uint64_t version = cursor_unsigned(&table, 1),
	               start_encoding = cursor_unsigned(&table, 1),
	               count_encoding = cursor_unsigned(&table, 1),
	               pair_encoding = cursor_unsigned(&table, 1);
	read_number(&table, start_encoding);
	uint64_t low = 0, high = (uint32_t)read_number(&table, count_encoding);
	table = cursor_take(&table, high * PAIR_BYTES);
	if (table.has_failed || version != HEADER_VERSION ||
	    pair_encoding != (FROM_HEADER | FORMAT_SDATA4))
		return 0;
	uintptr_t entry = 0;
	while (low < high) {
		const uint64_t middle = (low + high) / 2;
		struct cursor pair = cursor_at(table, (uintptr_t)table.at + middle * PAIR_BYTES);
		if (header + (uintptr_t)cursor_signed(&pair, 4) <= instruction) {
			entry = header + (uintptr_t)cursor_signed(&pair, 4);
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return entry;
}

static struct cursor entry_at(struct cursor segment, uintptr_t address)
{
	struct cursor rest = cursor_at(segment, address);
	const uint64_t length = cursor_unsigned(&rest, 4);
	return cursor_take(&rest, length);
}

/*
 * Each letter of the augmentation string has some data. Only the encoding of addresses is needed.
 */
static bool read_augmentation(struct cursor letters, struct cursor data, struct common *common)
{
	for (uint64_t letter; (letter = cursor_unsigned(&letters, 1));)
		if (letter == 'R')
			common->encoding = (uint8_t)cursor_unsigned(&data, 1);
		else if (letter == 'P')
			read_number(&data, cursor_unsigned(&data, 1));
		else if (letter == 'L')
			cursor_take(&data, 1);
		else if (letter != 'S' && letter != 'B' && letter != 'G')
			return false;
	return !data.has_failed;
}

static bool read_common(struct cursor entry, struct common *common)
{
	const uint64_t id = cursor_unsigned(&entry, 4), version = cursor_unsigned(&entry, 1);
	struct cursor letters = entry;
	while (cursor_unsigned(&entry, 1))
		continue;
	common->code_factor = cursor_uleb128(&entry);
	common->data_factor = (uint64_t)cursor_sleb128(&entry);
	const uint64_t return_register = cursor_uleb128(&entry),
	               first = cursor_unsigned(&letters, 1);
	common->encoding = FORMAT_WORD;
	common->has_augmentation = first == 'z';
	if (first &&
	    (first != 'z' ||
	     !read_augmentation(letters, cursor_take(&entry, cursor_uleb128(&entry)), common)))
		return false;
	common->instructions = entry;
	return !entry.has_failed && !id && (version == 1 || version == 3) &&
	       return_register == PROCESSOR_RETURN_ADDRESS;
}

/* Reads the frame description entry (FDE) at an address, if it covers the instruction. */
static bool read_function(struct machine *machine, uintptr_t address, uintptr_t instruction)
{
	struct cursor entry = entry_at(machine->cfi->segment, address);
	const uintptr_t place = (uintptr_t)entry.at, common = place - cursor_unsigned(&entry, 4);
	if (!read_common(entry_at(machine->cfi->segment, common), &machine->common))
		return false;
	machine->location = read_address(&entry, machine->common.encoding);
	const uint64_t length = read_number(&entry, machine->common.encoding);
	if (machine->common.has_augmentation)
		cursor_take(&entry, cursor_uleb128(&entry));
	machine->code = entry;
	return !entry.has_failed && instruction - machine->location < length;
}

static int32_t narrow(struct machine *machine, uint64_t operand)
{
	machine->code.has_failed |= (int32_t)operand != (int64_t)operand;
	return (int32_t)operand;
}

static uint64_t read_offset(struct machine *machine, bool is_signed)
{
	return cursor_leb128(&machine->code, is_signed) * machine->common.data_factor;
}

static uint64_t read_expression(struct machine *machine)
{
	const uint64_t offset = (uint64_t)(machine->code.at - machine->cfi->segment.at);
	cursor_take(&machine->code, cursor_uleb128(&machine->code));
	return offset;
}

struct cursor cfi_expression(const struct cfi *cfi, int32_t operand)
{
	struct cursor rest = cursor_at(cfi->segment, (uintptr_t)(cfi->segment.at + operand));
	return cursor_take(&rest, cursor_uleb128(&rest));
}

/* Vector registers and the like play no part in finding a caller. */
static void set_place(struct machine *machine, uint64_t number, enum cfi_place place,
                      uint64_t operand)
{
	if (number >= PROCESSOR_REGISTERS)
		return;
	machine->cfi->row.places[number] = (uint8_t)place;
	machine->cfi->row.operands[number] = narrow(machine, operand);
}

static void restore_place(struct machine *machine, uint64_t number)
{
	if (number < PROCESSOR_REGISTERS)
		set_place(machine, number, machine->initial.places[number],
		          (uint64_t)machine->initial.operands[number]);
}

/* Runs an instruction whose first operand is a register's number. */
static void describe_register(struct machine *machine, uint64_t opcode)
{
	const uint64_t number = cursor_uleb128(&machine->code);
	if (opcode == OFFSET_EXTENDED || opcode == OFFSET_EXTENDED_SF)
		set_place(machine, number, CFI_AT_OFFSET,
		          read_offset(machine, opcode == OFFSET_EXTENDED_SF));
	else if (opcode == VAL_OFFSET || opcode == VAL_OFFSET_SF)
		set_place(machine, number, CFI_IS_OFFSET,
		          read_offset(machine, opcode == VAL_OFFSET_SF));
	else if (opcode == EXPRESSION || opcode == VAL_EXPRESSION)
		set_place(machine, number,
		          opcode == EXPRESSION ? CFI_AT_EXPRESSION : CFI_IS_EXPRESSION,
		          read_expression(machine));
	else if (opcode == UNDEFINED || opcode == SAME_VALUE)
		set_place(machine, number, opcode == UNDEFINED ? CFI_UNDEFINED : CFI_UNCHANGED, 0);
	else if (opcode == REGISTER)
		set_place(machine, number, CFI_IN_REGISTER, cursor_uleb128(&machine->code));
	else if (opcode == RESTORE_EXTENDED)
		restore_place(machine, number);
	else
		machine->code.has_failed = true;
}

static void describe_cfa(struct machine *machine, uint64_t opcode)
{
	struct cfi_row *row = &machine->cfi->row;
	if (opcode == DEF_CFA || opcode == DEF_CFA_SF || opcode == DEF_CFA_REGISTER) {
		const uint64_t number = cursor_uleb128(&machine->code);
		row->cfa_register = number < PROCESSOR_REGISTERS ? (uint8_t)number : NO_REGISTER;
		row->cfa_is_expression = false;
	}
	if (opcode == DEF_CFA || opcode == DEF_CFA_OFFSET)
		row->cfa_offset = narrow(machine, cursor_uleb128(&machine->code));
	if (opcode == DEF_CFA_SF || opcode == DEF_CFA_OFFSET_SF)
		row->cfa_offset = narrow(machine, read_offset(machine, true));
	if (opcode == DEF_CFA_EXPRESSION) {
		row->cfa_expression = narrow(machine, read_expression(machine));
		row->cfa_is_expression = true;
	}
}

static void run_without_packed_operand(struct machine *machine, uint64_t opcode)
{
	switch (opcode) {
	case NOP:
	case NEGATE_RA_STATE: /* the walk strips the signature from every return address */
		break;
	case GNU_ARGS_SIZE:
		cursor_uleb128(&machine->code);
		break;
	case SET_LOC:
		machine->location = read_address(&machine->code, machine->common.encoding);
		break;
	case ADVANCE_LOC1:
	case ADVANCE_LOC2:
	case ADVANCE_LOC4:
		machine->location +=
		        machine->common.code_factor *
		        cursor_unsigned(&machine->code, (size_t)1 << (opcode - ADVANCE_LOC1));
		break;
	case REMEMBER_STATE:
		if (!(machine->code.has_failed |= machine->depth == MOST_REMEMBERED))
			machine->remembered[machine->depth++] = machine->cfi->row;
		break;
	case RESTORE_STATE:
		if (!(machine->code.has_failed |= machine->depth == 0))
			machine->cfi->row = machine->remembered[--machine->depth];
		break;
	case DEF_CFA:
	case DEF_CFA_SF:
	case DEF_CFA_REGISTER:
	case DEF_CFA_OFFSET:
	case DEF_CFA_OFFSET_SF:
	case DEF_CFA_EXPRESSION:
		describe_cfa(machine, opcode);
		break;
	default:
		describe_register(machine, opcode);
	}
}

static bool run(struct machine *machine, struct cursor code, uintptr_t instruction)
{
	machine->code = code;
	while (cursor_has_more(&machine->code) && machine->location <= instruction) {
		const uint64_t opcode = cursor_unsigned(&machine->code, 1), operand = opcode & 0x3f;
		if (opcode >= RESTORE)
			restore_place(machine, operand);
		else if (opcode >= OFFSET)
			set_place(machine, operand, CFI_AT_OFFSET, read_offset(machine, false));
		else if (opcode >= ADVANCE_LOC)
			machine->location += operand * machine->common.code_factor;
		else
			run_without_packed_operand(machine, opcode);
	}
	return !machine->code.has_failed;
}

bool cfi_find(uintptr_t instruction, struct cfi *cfi)
{
	struct dl_find_object module;
	const uintptr_t entry =
	        module_find((const void *)instruction, &module) ? search(&module, instruction) : 0;
	if (!entry)
		return false;
	*cfi = (struct cfi){{.cfa_register = NO_REGISTER}, segment_around(&module, entry)};
	struct machine machine = {.cfi = cfi};
	if (!read_function(&machine, entry, instruction))
		return false;
	const struct cursor own_instructions = machine.code;
	if (!run(&machine, machine.common.instructions, instruction))
		return false;
	machine.initial = cfi->row;
	return run(&machine, own_instructions, instruction);
}
