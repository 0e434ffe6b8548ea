#include "contents.h"

#include <string.h>

enum { LONGEST_STRING = 80, FULL_LENGTH = 160 };

const struct piece *example_piece(const struct example *example, uint64_t address)
{
	const struct piece *pieces = (const void *)example->pieces->data;
	size_t low = 0;
	for (size_t high = example->pieces->len; low < high;) {
		const size_t middle = low + (high - low) / 2;
		if (pieces[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address - pieces[low - 1].address < pieces[low - 1].size ? &pieces[low - 1]
	                                                                       : NULL;
}

/* Returns the bytes from an address on, and sets `*count` to how many of them there are. */
static const uint8_t *bytes_at(const struct example *example, uint64_t address, uint64_t *count)
{
	const struct piece *piece = example_piece(example, address);
	const uint64_t offset = piece ? address - piece->address : 0;
	*count = piece && offset < piece->length ? piece->length - offset : 0;
	return *count ? piece->bytes + offset : (const uint8_t *)"";
}

bool example_read(const struct example *example, uint64_t address, void *into, size_t size)
{
	uint64_t count;
	const uint8_t *bytes = bytes_at(example, address, &count);
	if (size <= count)
		memcpy(into, bytes, size);
	return size <= count;
}

uint64_t example_word(const struct example *example, uint64_t address, uint64_t index)
{
	uint64_t word = 0;
	example_read(example, address + index * sizeof word, &word, sizeof word);
	return word;
}

bool example_is_full(const struct example *example)
{
	return example->text->len >= FULL_LENGTH;
}

void example_append_missing(struct example *example)
{
	g_string_append(example->text, "...");
	example->missing++;
}

void example_append_float(struct example *example, double number, bool is_single)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	g_ascii_formatd(text, sizeof text, is_single ? "%.7g" : "%.15g", number);
	g_string_append_printf(example->text, "%s%s", text, strpbrk(text, ".en") ? "" : ".0");
}

/* This leaves out the characters that control a terminal, or that reorder or hide other text. */
static bool is_plain(gunichar character)
{
	const GUnicodeType type = g_unichar_type(character);
	return g_unichar_isprint(character) && type != G_UNICODE_LINE_SEPARATOR &&
	       type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

static void append_character(GString *text, gunichar character)
{
	static const char escaped[] = "\"\\\n\t\r", letters[] = "\"\\ntr";
	const char *escape = character && character < 0x80 ? strchr(escaped, (int)character) : NULL;
	if (escape)
		g_string_append_printf(text, "\\%c", letters[escape - escaped]);
	else if (is_plain(character))
		g_string_append_unichar(text, character);
	else
		g_string_append_printf(text, "\\u{%x}", character);
}

#define NO_CHARACTER ((gunichar)-1)
#define CUT_CHARACTER ((gunichar)-2)

/* GLib takes a null byte for a character that was cut, so this function reads that byte itself. */
static gunichar read_utf8(const uint8_t *bytes, uint64_t count)
{
	if (*bytes < 0x80)
		return *bytes;
	const gunichar character = g_utf8_get_char_validated((const char *)bytes, (gssize)count);
	return character == CUT_CHARACTER && memchr(bytes, 0, MIN(count, 4)) ? NO_CHARACTER
	                                                                     : character;
}

/* Appends one character, and returns how many bytes it took. */
static unsigned append_next(GString *text, const uint8_t *bytes, uint64_t count,
                            enum encoding encoding)
{
	gunichar character = encoding == ENCODING_UTF8 ? read_utf8(bytes, count) : *bytes;
	if (encoding == ENCODING_UTF32)
		memcpy(&character, bytes, sizeof character);
	if (encoding == ENCODING_UTF8 && character >= CUT_CHARACTER) {
		g_string_append_printf(text, "\\x%02x", *bytes);
		return 1;
	}
	append_character(text, character);
	return encoding == ENCODING_UTF8     ? (unsigned)g_unichar_to_utf8(character, NULL)
	       : encoding == ENCODING_LATIN1 ? 1
	                                     : sizeof character;
}

static void append_characters(struct example *example, struct characters characters,
                              const char *quote)
{
	const uint64_t width = characters.encoding == ENCODING_UTF32 ? sizeof(gunichar) : 1;
	uint64_t count, at = 0;
	const uint8_t *bytes = bytes_at(example, characters.address, &count);
	const bool is_whole = characters.count <= count / width;
	count = MIN(count / width, characters.count) * width;
	if (!count && !is_whole) {
		example_append_missing(example);
		return;
	}
	const size_t start = g_string_append(example->text, quote)->len;
	while (at < count && example->text->len - start < LONGEST_STRING &&
	       (is_whole || characters.encoding != ENCODING_UTF8 ||
	        read_utf8(bytes + at, count - at) != CUT_CHARACTER))
		at += append_next(example->text, bytes + at, count - at, characters.encoding);
	g_string_append_printf(example->text, "%s%s", quote, is_whole && at == count ? "" : "...");
}

void example_append_string(struct example *example, struct characters characters)
{
	append_characters(example, characters, "\"");
}

void example_append_symbol(struct example *example, struct characters characters)
{
	append_characters(example, characters, "");
}

bool example_append_if_text(struct example *example, uint64_t address, uint64_t most,
                            unsigned least)
{
	const struct piece *piece = example_piece(example, address);
	uint64_t count, at = 0, characters = 0;
	const uint8_t *bytes = bytes_at(example, address, &count);
	if (!(count = MIN(count, most)))
		return false;
	for (gunichar next; at < count && (next = read_utf8(bytes + at, count - at));
	     characters++) {
		if (next == CUT_CHARACTER)
			break;
		/* Text may have a few control characters, such as the escape that sets a colour. */
		if (next == NO_CHARACTER ||
		    (g_unichar_iscntrl(next) && !strchr("\n\t\r\033\a", (int)next)))
			return false;
		at += (uint64_t)g_unichar_to_utf8(next, NULL);
	}
	const bool has_ended = at < count ? !bytes[at]
	                                  : count == most || (piece->node != NO_NODE &&
	                                                      piece->length == piece->size);
	if (characters >= least)
		example_append_string(
		        example,
		        (struct characters){address, has_ended ? at : UINT64_MAX, ENCODING_UTF8});
	return characters >= least;
}
