#include "compressed.h"

#include <stdbool.h>
#include <zlib.h>

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, MEMORY_LEVEL = 8, STEP = 1 << 16 };

GBytes *compressed_new(const GByteArray *plain)
{
	z_stream stream = {.next_in = plain->data, .avail_in = plain->len};
	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
	                 Z_DEFAULT_STRATEGY) != Z_OK)
		return g_bytes_new(NULL, 0);
	GByteArray *packed = g_byte_array_new();
	for (int status = Z_OK; status == Z_OK;) {
		g_byte_array_set_size(packed, (unsigned)stream.total_out + STEP);
		stream.next_out = packed->data + stream.total_out;
		stream.avail_out = STEP;
		status = deflate(&stream, Z_FINISH);
	}
	g_byte_array_set_size(packed, (unsigned)stream.total_out);
	deflateEnd(&stream);
	return g_byte_array_free_to_bytes(packed);
}

GByteArray *compressed_read(const char *path)
{
	gzFile file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? gzopen(path, "rbe") : NULL;
	if (!file)
		return NULL;
	g_autoptr(GByteArray) plain = g_byte_array_new();
	int count = STEP;
	while (count == STEP && plain->len < G_MAXINT) {
		const unsigned before = plain->len;
		count = gzread(file, g_byte_array_set_size(plain, before + STEP)->data + before,
		               STEP);
		g_byte_array_set_size(plain, before + (unsigned)MAX(count, 0));
	}
	const bool is_whole = count >= 0 && count < STEP && !gzdirect(file);
	return gzclose(file) == Z_OK && is_whole ? g_steal_pointer(&plain) : NULL;
}
