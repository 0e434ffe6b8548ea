#include "stored.h"

#include <string.h>

_Static_assert((int)RECORD_NUMBERS <= STORED_NUMBERS && (int)RECORD_TEXTS <= STORED_TEXTS,
               "an entry must have room for every record");

struct stored stored_of_numbers(const char *name, const void *numbers, size_t size)
{
	struct stored entry = {.name = name};
	memcpy(entry.numbers, numbers, MIN(size, sizeof entry.numbers));
	return entry;
}

static void put_numbers(GByteArray *out, const uint64_t *numbers, size_t count)
{
	uint8_t bytes[STORED_NUMBERS * WIRE_VARINT_MAX], *end = bytes;
	for (size_t i = 0; i < count; i++)
		end = wire_put(end, numbers[i]);
	g_byte_array_append(out, bytes, (unsigned)(end - bytes));
}

static void put_count(GByteArray *out, uint64_t count)
{
	put_numbers(out, &count, 1);
}

static void put_text(GByteArray *out, const char *text)
{
	g_byte_array_append(out, (const uint8_t *)text, (unsigned)strlen(text) + 1);
}

void stored_put(GByteArray *out, const struct stored *entry)
{
	size_t numbers = STORED_NUMBERS, texts = STORED_TEXTS;
	while (numbers && !entry->numbers[numbers - 1])
		numbers--;
	while (texts && (!entry->texts[texts - 1] || !*entry->texts[texts - 1]))
		texts--;
	put_text(out, entry->name);
	put_count(out, numbers);
	put_numbers(out, entry->numbers, numbers);
	put_count(out, texts);
	for (size_t i = 0; i < texts; i++)
		put_text(out, entry->texts[i] ? entry->texts[i] : "");
	put_count(out, entry->length);
	if (entry->length)
		g_byte_array_append(out, entry->bytes, (unsigned)entry->length);
}

void stored_put_record(GByteArray *out, const struct record *record)
{
	struct stored entry = stored_of_numbers(record_name(record->kind), record->numbers,
	                                        sizeof record->numbers);
	for (size_t i = 0; i < RECORD_TEXTS; i++)
		entry.texts[i] = record->texts[i];
	entry.bytes = record->bytes;
	entry.length = record->length;
	stored_put(out, &entry);
}

static bool get_text(const uint8_t **at, const uint8_t *end, const char **text)
{
	const uint8_t *last = *at < end ? memchr(*at, 0, (size_t)(end - *at)) : NULL;
	if (!last)
		return false;
	*text = (const char *)*at;
	*at = last + 1;
	return true;
}

/* A later version may write more numbers and texts than there is room for. Those are skipped. */
static bool get_fields(const uint8_t **at, const uint8_t *end, struct stored *entry)
{
	uint64_t count, spare_number;
	const char *spare_text;
	bool is_sound = wire_get(at, end, &count);
	for (uint64_t i = 0; is_sound && i < count; i++)
		is_sound =
		        wire_get(at, end, i < STORED_NUMBERS ? &entry->numbers[i] : &spare_number);
	is_sound = is_sound && wire_get(at, end, &count);
	for (uint64_t i = 0; is_sound && i < count; i++)
		is_sound = get_text(at, end, i < STORED_TEXTS ? &entry->texts[i] : &spare_text);
	return is_sound;
}

bool stored_get(const uint8_t **at, const uint8_t *end, struct stored *entry)
{
	const uint8_t *next = *at;
	uint64_t length;
	*entry = (struct stored){0};
	for (size_t i = 0; i < STORED_TEXTS; i++)
		entry->texts[i] = "";
	if (!get_text(&next, end, &entry->name) || !get_fields(&next, end, entry) ||
	    !wire_get(&next, end, &length) || length > (uint64_t)(end - next))
		return false;
	entry->bytes = next;
	entry->length = length;
	*at = next + length;
	return true;
}

bool stored_as_record(const struct stored *entry, GArray *words, struct record *record)
{
	enum record_kind kind = 0;
	while (kind < RECORD_KINDS && strcmp(record_name(kind), entry->name) != 0)
		kind++;
	if (kind == RECORD_KINDS || entry->length > INT32_MAX)
		return false;
	g_array_set_size(words, (unsigned)(entry->length / sizeof(uint64_t) + 1));
	g_array_index(words, uint64_t, words->len - 1) = 0;
	*record = (struct record){kind, (uint32_t)entry->length,
	                          .bytes = memcpy(words->data, entry->bytes, entry->length)};
	memcpy(record->numbers, entry->numbers, sizeof record->numbers);
	for (size_t i = 0; i < RECORD_TEXTS; i++)
		record->texts[i] = entry->texts[i];
	return true;
}
