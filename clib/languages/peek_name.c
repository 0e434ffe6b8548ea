#include "peek_name.h"

#include "base/table.h"
#include "libgc/libgc.h"
#include "libgc/peek.h"
#include "shorten.h"

enum { CACHE_BITS = 14, LAST_CHARACTER = 0x10ffff };

struct name {
	struct node node;
	const char *text;
};

struct cached {
	GC_hidden_pointer key;
	peek_finder *find;
	struct peeked found;
	uint64_t era;
};

const char type_not_yet[] = "";
static struct table names;
static struct region cache;
_Atomic uint64_t peek_collections = 1;

static const char *intern(const char *text)
{
	const uint64_t hash = shorten_hash(text);
	for (const struct node *node = table_chain(&names, hash); node; node = node->next)
		if (node->hash == hash && strcmp(((const struct name *)node)->text, text) == 0)
			return ((const struct name *)node)->text;
	struct name *name = memory_keep(sizeof *name);
	if (!name)
		return NULL;
	*name = (struct name){{.hash = hash}, memory_keep_text(text)};
	return name->text && table_add(&names, &name->node) ? name->text : NULL;
}

/* The C library's conversion follows the program's locale. */
static char *put_utf8(char *out, uint32_t character)
{
	const int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
	*out++ = (char)((more ? 0xff80U >> more : 0) | character >> 6 * more);
	for (int i = more; i-- > 0;)
		*out++ = (char)(0x80 | (character >> 6 * i & 0x3f));
	return out;
}

const char *peek_name(uintptr_t address, size_t length, size_t width)
{
	static uint32_t wide[LONGEST_NAME];
	static char text[sizeof wide + 1];
	char *out = text;
	if (!length || length > LONGEST_NAME || !peek(address, wide, length * (width ? width : 1)))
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
	return intern(text);
}

const char *peek_string(uintptr_t address)
{
	static char text[LONGEST_TYPE + 1];
	for (size_t length = 0, step; length < LONGEST_TYPE; length += step) {
		step = PEEK_PAGE - (address + length) % PEEK_PAGE;
		step = step < LONGEST_TYPE - length ? step : LONGEST_TYPE - length;
		if (!peek(address + length, text + length, step))
			return NULL;
		if (memchr(text + length, 0, step))
			return intern(text);
	}
	return NULL;
}

struct peeked peek_cached(uintptr_t key, peek_finder *find)
{
	if (!LIKELY(cache.start) && !region_reserve(&cache, sizeof(struct cached) << CACHE_BITS))
		return find(key);
	struct cached *slot =
	        (struct cached *)cache.start + (key * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS));
	const uint64_t now = peek_era();
	if (slot->key != GC_HIDE_POINTER(key) || slot->era != now || slot->find != find ||
	    !slot->found.name)
		*slot = (struct cached){GC_HIDE_POINTER(key), find, find(key), now};
	return slot->found;
}

void peek_forget_names(void)
{
	peek_collections++;
}
