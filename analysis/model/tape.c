#include "tape.h"

#include "format/wire.h"
#include "model.h"

/* Returns whether `size` more bytes can be played or recorded. */
static bool has_room(struct tape *tape, size_t size)
{
	tape->is_spoiled |= tape->is_playing ? size > tape->bytes->len - tape->at
	                                     : tape->bytes->len + size > tape->room;
	return !tape->is_spoiled;
}

static uint64_t play_number(struct tape *tape)
{
	const uint8_t *start = (const uint8_t *)tape->bytes->str, *at = start + tape->at;
	uint64_t number = 0;
	tape->is_spoiled |= !wire_get(&at, start + tape->bytes->len, &number);
	tape->at = (size_t)(at - start);
	return tape->is_spoiled ? 0 : number;
}

/* A snapshot records two numbers for each object, so this writes straight into the string. */
static inline void record_number(struct tape *tape, uint64_t number)
{
	GString *bytes = tape->bytes;
	const size_t length = bytes->len;
	if (G_UNLIKELY(length + WIRE_VARINT_MAX >= bytes->allocated_len)) {
		if (!has_room(tape, WIRE_VARINT_MAX))
			return;
		g_string_set_size(bytes, length + WIRE_VARINT_MAX);
	}
	uint8_t *start = (uint8_t *)bytes->str;
	bytes->len = (size_t)(wire_put(start + length, number) - start);
}

uint64_t tape_number(struct tape *tape, uint64_t number)
{
	if (tape->is_playing)
		return play_number(tape);
	record_number(tape, number);
	return number;
}

void tape_bytes(struct tape *tape, void *bytes, size_t size)
{
	if (!size || !has_room(tape, size))
		return;
	if (tape->is_playing) {
		memcpy(bytes, tape->bytes->str + tape->at, size);
		tape->at += size;
	} else {
		g_string_append_len(tape->bytes, bytes, (gssize)size);
	}
}

void *tape_block(struct tape *tape, void *block, size_t size)
{
	size = tape_number(tape, block ? size : 0);
	if (tape->is_playing) {
		g_free(block);
		block = has_room(tape, size) ? g_malloc(size) : NULL;
	}
	if (block)
		tape_bytes(tape, block, size);
	return block;
}

/* A site goes by its id. A damaged trace may give two sites one id, and then it gets no tape. */
struct site *tape_site(struct tape *tape, const struct process *process, struct site *site)
{
	if (tape->is_playing) {
		const uint64_t number = play_number(tape);
		site = number ? process_site(process, number - 1) : NULL;
		tape->is_spoiled |= number && !site;
	} else {
		record_number(tape, site ? site->id + 1 : 0);
		tape->is_spoiled |=
		        site && (site->id == UINT64_MAX || process_site(process, site->id) != site);
	}
	return site;
}

bool tape_expect(struct tape *tape, uint64_t number)
{
	const bool is_same = tape_number(tape, number) == number;
	tape->is_spoiled |= !is_same;
	return !tape->is_spoiled;
}

/* Each step can be undone, so a change in any one word is sure to change the digest. */
static uint64_t mix(uint64_t digest, uint64_t word)
{
	digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return digest ^ digest >> 32;
}

void tape_witness(struct tape *tape, const void *bytes, size_t size)
{
	uint64_t digest = mix(tape->digest, size), word;
	const uint8_t *at = bytes;
	for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
		memcpy(&word, at, sizeof word);
		digest = mix(digest, word);
	}
	for (word = 0; size > 0; size--)
		word = word << CHAR_BIT | *at++;
	tape->digest = mix(digest, word);
}
