/*
 * A source mark tells a file, or a type's definition, from others of the same name. The rewriter
 * writes marks into a program, the runtime copies them to the trace, and the reader compares them.
 *
 * A mark is the text "CHECKSUM KEY LINE PATH":
 * - CHECKSUM is that of the file's contents, in hexadecimal, or 0 if the file could not be read.
 * - KEY is 0 for the file that was given to the compiler. For an included file it is a checksum of
 *   the definition's tokens, which stays the same when only the file's comments change.
 * - LINE is where a type that is local to a function is defined, and otherwise 0.
 * - PATH begins with "/" or "./" if it includes the folder of the compilation. It does so only
 *   where debug information would, so that a build without -g does not depend on its folder.
 */
#ifndef GCLIFE_SOURCE_MARK_H
#define GCLIFE_SOURCE_MARK_H

#include <glib.h>
#include <stdint.h>

#define SOURCE_MARK_FORMAT "%x %x %u %s"
/* A type's name that is noted at run time may be followed by this text and its mark. */
#define SOURCE_MARK_SEPARATOR "\037"
/* A rewritten file's table of sites has this name, followed by the file's checksum. */
#define SOURCE_MARK_TABLE "gclife_sites_"

/* Never returns 0, which stands for an unknown checksum. */
static inline uint32_t source_mark_checksum(const char *bytes, size_t length)
{
	g_autofree char *digest =
	        g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)bytes, length);
	digest[2 * sizeof(uint32_t)] = '\0';
	const uint32_t checksum = (uint32_t)g_ascii_strtoull(digest, NULL, 16);
	return checksum ? checksum : 1;
}

/* Returns 0 unless the path names a regular file that can be read. */
static inline uint32_t source_mark_checksum_of_file(const char *path)
{
	g_autofree char *text = NULL;
	size_t length;
	return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	                       g_file_get_contents(path, &text, &length, NULL)
	               ? source_mark_checksum(text, length)
	               : 0;
}

#endif
