#include "reader.h"

#include "shorten.h"

enum { LONGEST_NAME = 200, CACHE_BITS = 14, LAST_CHARACTER = 0x10ffff };

struct cached_name {
	uintptr_t inverted_address; /* so that it cannot keep the object alive */
	name_finder *find;
	struct found_name found;
	uint64_t era;
};

const char type_not_yet[] = "";

/* The C library's conversions are of no use here, because they follow the program's locale. */
static char *put_utf8(char *out, uint32_t character)
{
	const int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
	*out++ = (char)((more ? 0xff80U >> more : 0) | character >> 6 * more);
	for (int i = more; i-- > 0;)
		*out++ = (char)(0x80 | (character >> 6 * i & 0x3f));
	return out;
}

const char *reader_name(const struct reader *reader, uintptr_t address, size_t length, size_t width)
{
	static uint32_t wide[LONGEST_NAME];
	static char text[sizeof wide + 1];
	const struct target *target = reader->target;
	char *out = text;
	if (!length || length > LONGEST_NAME ||
	    !target->read(target, address, wide, length * (width ? width : 1)))
		return NULL;
	for (size_t i = 0; i < length; i++) {
		const uint32_t character = width > 1 ? wide[i] : ((const uint8_t *)wide)[i];
		if (character < ' ' || character > LAST_CHARACTER)
			return NULL;
		if (width)
			out = put_utf8(out, character);
		else
			*out++ = (char)character;
	}
	*out = '\0';
	return target->intern(target, text);
}

const char *reader_string(const struct reader *reader, uintptr_t address)
{
	static char text[LONGEST_TYPE];
	const struct target *target = reader->target;
	return target_string(target, address, text, sizeof text) ? target->intern(target, text)
	                                                         : NULL;
}

const char *reader_join(const struct reader *reader, const char *const *texts, size_t count)
{
	static char joined[LONGEST_TYPE];
	size_t length = 0;
	for (size_t i = 0; i < count; i++) {
		const size_t added = texts[i] ? strlen(texts[i]) : 0;
		if (added >= sizeof joined - length)
			return NULL;
		if (added)
			memcpy(joined + length, texts[i], added);
		length += added;
	}
	joined[length] = '\0';
	return reader->target->intern(reader->target, joined);
}

struct found_name reader_cached(struct reader *reader, uintptr_t address, name_finder *find)
{
	const struct target *target = reader->target;
	if (!reader->cache &&
	    !(reader->cache = target->reserve(target, sizeof *reader->cache << CACHE_BITS)))
		return find(reader, address);
	/* An address has two slots, so that two frequent ones seldom keep evicting each other. */
	struct cached_name *slots =
	        &reader->cache[address * 0x9e3779b97f4a7c15 >> (65 - CACHE_BITS) << 1];
	const uint64_t era = reader_era(reader);
	for (const struct cached_name *slot = slots; slot < slots + 2; slot++)
		if (slot->inverted_address == ~address && slot->era == era && slot->find == find &&
		    slot->found.name)
			return slot->found;
	const struct cached_name added = {~address, find, find(reader, address), era};
	if (added.found.name) {
		slots[1] = slots[0];
		slots[0] = added;
	}
	return added.found;
}
