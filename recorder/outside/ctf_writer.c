#include "ctf_writer.h"

#include "failure.h"
#include "reader/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

enum { PACKET_BYTES = 1 << 20, WORD = sizeof(uint64_t) };
#define MAGIC UINT32_C(0xc1fc1fc1)

/* A list of these ends with one that has no name. */
struct field {
	const char *name;
	enum { NUMBER, TEXT, WORDS, PACKET, UNWRITTEN } sort;
	const char *type; /* of a number: u, i or x, and a width in bits */
};

/* clang-format off */
#define DESCRIBE_NUMBER(type, name, presence) {#name, NUMBER, #type},
#define DESCRIBE_TEXT(name, presence) {#name, TEXT, NULL},
#define DESCRIBE_WORDS(name, presence) {#name, WORDS, NULL},
#define DESCRIBE_PACKET(name) {#name, PACKET, NULL},
#define DESCRIBE_UNWRITTEN(name) {#name, UNWRITTEN, NULL},
#define DESCRIBE_EVENT(KIND, ...) [RECORD_##KIND] = (const struct field[]){ \
	KIND##_FIELDS(DESCRIBE_NUMBER, DESCRIBE_TEXT, DESCRIBE_WORDS, DESCRIBE_PACKET, DESCRIBE_UNWRITTEN) {0}},
static const struct field *const fields_of[RECORD_KINDS] = {GCLIFE_EVENTS(DESCRIBE_EVENT)};
/* clang-format on */

struct __attribute__((packed)) packet_head {
	uint32_t magic;
	uint64_t begin, end, content_bits, packet_bits;
};

struct ctf_writer {
	char *folder;
	struct needs *needs;
	FILE *stream;
	int error;
	uint64_t time, process;
	GByteArray *events; /* of the current packet */
	bool is_used[RECORD_KINDS];
};

static FILE *create(struct ctf_writer *writer, const char *name)
{
	g_autofree char *path = g_build_filename(writer->folder, name, NULL);
	const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	writer->error = file < 0 ? errno : writer->error;
	return file < 0 ? NULL : fdopen(file, "w");
}

struct ctf_writer *ctf_writer_new(const char *folder, uint64_t time, struct needs *needs)
{
	struct ctf_writer *writer = g_new(struct ctf_writer, 1);
	*writer = (struct ctf_writer){.folder = g_strdup(folder),
	                              .time = time,
	                              .needs = needs,
	                              .process = (uint64_t)g_random_int() << 32 | g_random_int(),
	                              .events = g_byte_array_new()};
	writer->stream = create(writer, "gclife_0");
	return writer;
}

static void end_packet(struct ctf_writer *writer)
{
	const uint64_t bits = (sizeof(struct packet_head) + writer->events->len) * CHAR_BIT;
	const struct packet_head head = {MAGIC, writer->time, writer->time, bits, bits};
	if (!writer->error && writer->events->len &&
	    (fwrite(&head, sizeof head, 1, writer->stream) != 1 ||
	     fwrite(writer->events->data, writer->events->len, 1, writer->stream) != 1))
		writer->error = errno;
	g_byte_array_set_size(writer->events, 0);
}

/* Both of gclife's processors are little-endian, so a narrower number is a word's first bytes. */
static void put_number(struct ctf_writer *writer, uint64_t number, size_t size)
{
	g_byte_array_append(writer->events, (const void *)&number, (unsigned)size);
}

static void put_words(struct ctf_writer *writer, const struct record *record)
{
	put_number(writer, (record->length + WORD - 1) / WORD, sizeof(uint32_t));
	g_byte_array_append(writer->events, record->bytes, record->length);
	put_number(writer, 0, (WORD - record->length % WORD) % WORD);
}

static size_t bits_of(const char *type)
{
	return g_ascii_strtoull(type + 1, NULL, 10);
}

void ctf_write(struct ctf_writer *writer, const struct record *record)
{
	const uint64_t *number = record->numbers;
	const char *const *text = record->texts;
	writer->is_used[record->kind] = true;
	if (writer->needs)
		needs_take(writer->needs, writer->process, UINT64_MAX, record);
	put_number(writer, record->kind, sizeof(uint16_t));
	put_number(writer, writer->time, WORD);
	for (const struct field *field = fields_of[record->kind]; field->name; field++) {
		if (field->sort == NUMBER)
			put_number(writer, *number, bits_of(field->type) / CHAR_BIT);
		if (field->sort == TEXT)
			g_byte_array_append(writer->events, (const void *)(*text ? *text : ""),
			                    *text ? (unsigned)strlen(*text) + 1 : 1);
		if (field->sort == PACKET)
			put_number(writer, record->length, sizeof record->length);
		if (field->sort == PACKET || field->sort == WORDS)
			put_words(writer, record);
		number += field->sort == NUMBER || field->sort == UNWRITTEN;
		text += field->sort == TEXT;
	}
	put_number(writer, writer->process, WORD);
	if (record_is(record->kind, EVENT_TIMED))
		put_number(writer, 0, WORD);
	if (writer->events->len >= PACKET_BYTES)
		end_packet(writer);
}

static void declare_number(GString *text, const char *type, const char *name)
{
	g_string_append_printf(
	        text, "\t\tinteger { size = %zu; align = 8; signed = %d; base = %d; } _%s;\n",
	        bits_of(type), *type == 'i', *type == 'x' ? 16 : 10, name);
}

static void declare_event(GString *text, enum record_kind kind)
{
	g_string_append_printf(
	        text, "event {\n\tname = \"gclife:%s\";\n\tid = %d;\n\tfields := struct {\n",
	        record_name(kind), kind);
	for (const struct field *field = fields_of[kind]; field->name; field++) {
		if (field->sort == NUMBER)
			declare_number(text, field->type, field->name);
		if (field->sort == TEXT)
			g_string_append_printf(text, "\t\tstring _%s;\n", field->name);
		if (field->sort == PACKET)
			declare_number(text, "u32", "length");
		if (field->sort == PACKET || field->sort == WORDS)
			g_string_append_printf(text,
			                       "\t\tu32 __%s_length;\n\t\tu64 _%s[__%s_length];\n",
			                       field->name, field->name, field->name);
	}
	declare_number(text, "x64", "process");
	if (record_is(kind, EVENT_TIMED))
		declare_number(text, "u64", "at_ns");
	g_string_append(text, "\t};\n};\n");
}

static char *metadata_of(const struct ctf_writer *writer)
{
	const gint64 offset = (g_get_real_time() - g_get_monotonic_time()) * 1000;
	g_autofree char *machine = g_strescape(g_get_host_name(), NULL);
	GString *text = g_string_new("/* CTF 1.8 */\n");
	for (int bits = 16; bits <= 64; bits *= 2)
		g_string_append_printf(
		        text, "typealias integer { size = %d; align = 8; } := u%d;\n", bits, bits);
	g_string_append_printf(
	        text,
	        "trace { major = 1; minor = 8; byte_order = le; packet.header := struct { u32 "
	        "magic; }; };\n"
	        "env { hostname = \"%s\"; tracer_name = \"gclife\"; };\n"
	        "clock { name = \"monotonic\"; freq = 1000000000; offset = %" G_GINT64_FORMAT
	        "; absolute = true; };\n"
	        "typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := "
	        "moment;\n"
	        "stream {\n"
	        "\tpacket.context := struct {\n"
	        "\t\tmoment timestamp_begin; moment timestamp_end; u64 content_size; u64 "
	        "packet_size;\n"
	        "\t};\n"
	        "\tevent.header := struct { u16 id; moment timestamp; };\n"
	        "};\n",
	        machine, offset);
	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
		if (writer->is_used[kind])
			declare_event(text, kind);
	return g_string_free(text, FALSE);
}

bool ctf_writer_finish(struct ctf_writer *writer, GError **error)
{
	g_autofree char *folder = writer->folder, *metadata = metadata_of(writer),
	                *path = g_build_filename(folder, "metadata", NULL);
	end_packet(writer);
	if (writer->stream && fclose(writer->stream) != 0)
		writer->error = errno;
	const int cause = writer->error;
	g_byte_array_unref(writer->events);
	g_free(writer);
	if (cause)
		return fail(error, "cannot write the snapshot to %s: %s", folder,
		            g_strerror(cause));
	return g_file_set_contents_full(path, metadata, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
	                                error) &&
	       seal_write(folder, error);
}
