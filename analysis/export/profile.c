#include "profile.h"

#include "format/wire.h"
#include "text/json.h"

#include <zlib.h>

/* The numbers of the fields. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE
};
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_LINE = 4, FUNCTION_FILE = 4 };

enum { IS_NUMBER = 0, IS_BYTES = 2, THE_MAPPING = 1 };

/* The first four are named as in Go's heap profiles, so that pprof's options for those apply. */
static const struct {
	const char *name, *unit;
	enum measure measure;
} values[] = {{"alloc_objects", "count", MEASURE_BORN},
              {"alloc_space", "bytes", MEASURE_BYTES},
              {"inuse_objects", "count", MEASURE_ALIVE},
              {"inuse_space", "bytes", MEASURE_ALIVE_BYTES},
              {"peak_space", "bytes", MEASURE_PEAK_BYTES}};

/* The entries of its tables may stand anywhere in a profile, so each is written at its first use.
 */
struct profile {
	GString *bytes;
	GHashTable *strings, *functions, *locations; /* numbers, from 1 */
	GHashTable *frames;                          /* a set of struct seen_frame */
	size_t value_count;
};

/* A frame whose location has its number. The addresses of its texts stand for them. */
struct seen_frame {
	const char *function, *file;
	int line;
	uint64_t id;
};

static guint seen_hash(const void *key)
{
	const struct seen_frame *seen = key;
	return g_direct_hash(seen->function) * 31 + (guint)seen->line;
}

static gboolean seen_equal(const void *left, const void *right)
{
	const struct seen_frame *a = left, *b = right;
	return a->function == b->function && a->file == b->file && a->line == b->line;
}

static GString *put_varint(GString *message, uint64_t value)
{
	uint8_t bytes[WIRE_VARINT_MAX];
	for (const uint8_t *at = bytes, *end = wire_put(bytes, value); at < end; at++)
		g_string_append_c(message, (char)*at);
	return message;
}

static GString *put_number(GString *message, unsigned field, uint64_t value)
{
	return put_varint(put_varint(message, field << 3 | IS_NUMBER), value);
}

/* Frees `part`. */
static void put_part(GString *message, unsigned field, GString *part)
{
	put_varint(put_varint(message, field << 3 | IS_BYTES), part->len);
	g_string_append_len(message, part->str, (gssize)part->len);
	g_string_free(part, TRUE);
}

/*
 * A message with its first two fields: a ValueType's type and unit, a Label's key and text, a
 * Location's id and mapping, a Line's function and number, or a Function's id and name.
 */
static GString *pair(uint64_t first, uint64_t second)
{
	return put_number(put_number(g_string_new(NULL), 1, first), 2, second);
}

/* Sets `id` to the key's number, and returns true if the key is new. */
static bool number(GHashTable *table, const char *key, uint64_t *id)
{
	if ((*id = GPOINTER_TO_SIZE(g_hash_table_lookup(table, key))))
		return false;
	*id = g_hash_table_size(table) + 1;
	return g_hash_table_insert(table, g_strdup(key), GSIZE_TO_POINTER(*id));
}

static uint64_t string(struct profile *profile, const char *text)
{
	uint64_t id;
	if (number(profile->strings, text, &id))
		put_part(profile->bytes, PROFILE_STRING, g_string_new(text));
	return id - 1;
}

/* The function gets no system name, which keeps pprof from demangling its name again. */
static uint64_t function(struct profile *profile, const struct named_frame *frame)
{
	const uint64_t name = string(profile, frame->function),
	               file = string(profile, frame->location.file ? frame->location.file : "");
	g_autofree char *key = g_strdup_printf("%zu %zu", (size_t)name, (size_t)file);
	uint64_t id;
	if (number(profile->functions, key, &id))
		put_part(profile->bytes, PROFILE_FUNCTION,
		         put_number(pair(id, name), FUNCTION_FILE, file));
	return id;
}

static uint64_t find_location(struct profile *profile, const struct named_frame *frame)
{
	const struct location *location = &frame->location;
	const uint64_t function_id = function(profile, frame);
	g_autofree char *key = g_strdup_printf("%zu %d", (size_t)function_id, location->line);
	uint64_t id;
	if (number(profile->locations, key, &id)) {
		GString *message = pair(id, THE_MAPPING);
		put_part(message, LOCATION_LINE, pair(function_id, (uint64_t)location->line));
		put_part(profile->bytes, PROFILE_LOCATION, message);
	}
	return id;
}

static uint64_t location_id(struct profile *profile, const struct named_frame *frame)
{
	struct seen_frame wanted = {frame->function, frame->location.file, frame->location.line, 0};
	const struct seen_frame *seen = g_hash_table_lookup(profile->frames, &wanted);
	if (seen)
		return seen->id;
	wanted.id = find_location(profile, frame);
	g_hash_table_add(profile->frames, g_memdup2(&wanted, sizeof wanted));
	return wanted.id;
}

static GString *strings_pair(struct profile *profile, const char *first, const char *second)
{
	const uint64_t id = string(profile, first);
	return pair(id, string(profile, second));
}

static void put_label(struct profile *profile, GString *sample, const char *key, const char *text)
{
	if (text && *text)
		put_part(sample, SAMPLE_LABEL, strings_pair(profile, key, text));
}

void profile_add(struct profile *profile, const GArray *path, const struct tally *tally,
                 struct profile_labels labels)
{
	GString *sample = g_string_new(NULL);
	for (unsigned i = path->len; i-- > 0;)
		put_number(sample, SAMPLE_LOCATION,
		           location_id(profile, &g_array_index(path, struct named_frame, i)));
	for (size_t i = 0; i < profile->value_count; i++)
		put_number(sample, SAMPLE_VALUE,
		           (uint64_t)whole_number(measure_of(tally, values[i].measure)));
	put_label(profile, sample, "type", labels.type);
	put_label(profile, sample, "site", labels.site);
	put_label(profile, sample, "tag", labels.tag);
	put_part(profile->bytes, PROFILE_SAMPLE, sample);
}

/* Parca and Pyroscope know a heap profile by the type of its period. */
static void put_head(struct profile *profile, const struct profile_head *head)
{
	GString *mapping = put_number(g_string_new(NULL), MAPPING_ID, THE_MAPPING);
	put_number(mapping, MAPPING_FILE, string(profile, head->program));
	put_part(profile->bytes, PROFILE_MAPPING, put_number(mapping, MAPPING_HAS_FUNCTIONS, true));
	for (size_t i = 0; i < profile->value_count; i++)
		put_part(profile->bytes, PROFILE_SAMPLE_TYPE,
		         strings_pair(profile, values[i].name, values[i].unit));
	put_part(profile->bytes, PROFILE_PERIOD_TYPE, strings_pair(profile, "space", "bytes"));
	put_number(profile->bytes, PROFILE_PERIOD, MAX(head->sample, 1));
	put_number(profile->bytes, PROFILE_DEFAULT_TYPE,
	           string(profile, head->shows_live_first ? "inuse_space" : "alloc_space"));
	put_number(profile->bytes, PROFILE_TIME, head->start);
	put_number(profile->bytes, PROFILE_DURATION, head->duration);
	for (char *const *comment = head->comments; *comment; comment++)
		put_number(profile->bytes, PROFILE_COMMENT, string(profile, *comment));
}

/* With room for the worst case, zlib can fail only for want of memory, which GLib makes fatal too.
 */
static void gzip(const GString *plain, GString *out)
{
	enum { GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
	z_stream stream = {.next_in = (Bytef *)plain->str, .avail_in = (uInt)plain->len};
	deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_HEADER,
	             MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
	g_string_set_size(out, deflateBound(&stream, plain->len));
	stream.next_out = (Bytef *)out->str;
	stream.avail_out = (uInt)out->len;
	if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
		g_error("zlib is out of memory");
	g_string_truncate(out, stream.total_out);
	deflateEnd(&stream);
}

static GHashTable *new_numbering(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct profile *profile_new(const struct profile_head *head)
{
	struct profile *profile = g_new(struct profile, 1);
	*profile = (struct profile){g_string_new(NULL),
	                            new_numbering(),
	                            new_numbering(),
	                            new_numbering(),
	                            g_hash_table_new_full(seen_hash, seen_equal, g_free, NULL),
	                            G_N_ELEMENTS(values) - !head->has_peak};
	string(profile, ""); /* the format requires the empty string first */
	put_head(profile, head);
	return profile;
}

void profile_finish(struct profile *profile, GString *out)
{
	gzip(profile->bytes, out);
	g_string_free(profile->bytes, TRUE);
	g_hash_table_unref(profile->strings);
	g_hash_table_unref(profile->functions);
	g_hash_table_unref(profile->locations);
	g_hash_table_unref(profile->frames);
	g_free(profile);
}
