#include "seal.h"

#include "failure.h"
#include "traces.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define ENTRIES "a(stu)"
#define INDEX_MAGIC UINT32_C(0xc1f1dcc1)

enum { BLOCK = 128 * 1024, LARGEST_SEAL = 16 << 20 };

struct sum {
	guint64 size;
	guint32 crc;
};

static bool sum_file(const char *path, struct sum *sum, GError **error)
{
	g_autofree Bytef *block = g_malloc(BLOCK);
	const int file = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t count = -1;
	*sum = (struct sum){0};
	while (file >= 0 && (count = read(file, block, BLOCK)) > 0)
		*sum = (struct sum){sum->size + (guint64)count,
		                    (guint32)crc32(sum->crc, block, (uInt)count)};
	if (count < 0)
		fail(error, "%s: %s", path, g_strerror(errno));
	if (file >= 0)
		close(file);
	return count == 0;
}

static bool write_entries(const char *trace, GVariantBuilder *entries, GError **error)
{
	g_autoptr(GVariant) seal = g_variant_ref_sink(g_variant_builder_end(entries));
	g_autofree char *text = g_variant_print(seal, FALSE),
	                *path = g_build_filename(trace, SEAL_FILE, NULL);
	return g_file_set_contents_full(
	        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
	        0600, error);
}

bool seal_write(const char *trace, GError **error)
{
	g_auto(GVariantBuilder) entries = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(ENTRIES));
	g_auto(GStrv) names = traces_files(trace);
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_build_filename(trace, *name, NULL);
		struct sum sum;
		if (!sum_file(path, &sum, error))
			return false;
		g_variant_builder_add(&entries, "(stu)", *name, sum.size, sum.crc);
	}
	return write_entries(trace, &entries, error);
}

static bool check_size(const char *path, guint64 least, const char *witness, GError **error)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return fail(error, "%s is missing", path);
	return (guint64)status.st_size >= least ||
	       fail(error, "%s is cut short, to %jd bytes of the %" G_GUINT64_FORMAT " in its %s",
	            path, (intmax_t)status.st_size, least, witness);
}

static bool check_file(const char *trace, const char *name, struct sum sealed, GError **error)
{
	g_autofree char *base = g_path_get_basename(name),
	                *path = g_build_filename(trace, base, NULL);
	struct sum sum;
	return check_size(path, sealed.size, "seal", error) && sum_file(path, &sum, error) &&
	       ((sum.size == sealed.size && sum.crc == sealed.crc) ||
	        fail(error, "%s has changed since it was recorded", path));
}

static GVariant *read_seal(const char *path, const struct stat *status)
{
	g_autofree char *text = NULL;
	size_t length;
	return S_ISREG(status->st_mode) && status->st_size <= LARGEST_SEAL &&
	                       g_file_get_contents(path, &text, &length, NULL) &&
	                       g_utf8_validate_len(text, length, NULL)
	               ? g_variant_parse(G_VARIANT_TYPE(ENTRIES), text, NULL, NULL, NULL)
	               : NULL;
}

void seal_leave_out(const char *trace, const char *name)
{
	g_autofree char *path = g_build_filename(trace, SEAL_FILE, NULL);
	struct stat status;
	g_autoptr(GVariant) seal = lstat(path, &status) == 0 ? read_seal(path, &status) : NULL;
	g_auto(GVariantBuilder) entries = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(ENTRIES));
	for (size_t i = 0; seal && i < g_variant_n_children(seal); i++) {
		g_autoptr(GVariant) entry = g_variant_get_child_value(seal, i);
		const char *its_name;
		g_variant_get_child(entry, 0, "&s", &its_name);
		if (strcmp(its_name, name) != 0)
			g_variant_builder_add_value(&entries, entry);
	}
	if (seal)
		write_entries(trace, &entries, NULL);
}

/*
 * An index has a header of 16 bytes, whose last number is the size of an entry. All its numbers are
 * big-endian.
 */
static guint64 indexed_size(const char *path)
{
	g_autoptr(GMappedFile) index = g_mapped_file_new(path, FALSE, NULL);
	const size_t length = index ? g_mapped_file_get_length(index) : 0;
	guint32 head[4];
	guint64 packet[2], size = 0; /* its offset, and its size in bits */
	if (length < sizeof head)
		return 0;
	memcpy(head, g_mapped_file_get_contents(index), sizeof head);
	const size_t entry = GUINT32_FROM_BE(head[3]);
	if (GUINT32_FROM_BE(head[0]) != INDEX_MAGIC || entry < sizeof packet)
		return 0;
	for (size_t at = sizeof head; entry <= length - at; at += entry) {
		memcpy(packet, g_mapped_file_get_contents(index) + at, sizeof packet);
		size = MAX(size,
		           GUINT64_FROM_BE(packet[0]) + GUINT64_FROM_BE(packet[1]) / CHAR_BIT);
	}
	return size;
}

bool seal_check_indexes(const char *trace, GError **error)
{
	g_autofree char *folder = g_build_filename(trace, "index", NULL);
	g_auto(GStrv) names = traces_files(folder);
	for (char **name = names; *name; name++) {
		if (!g_str_has_suffix(*name, ".idx"))
			continue;
		g_autofree char *index = g_build_filename(folder, *name, NULL);
		*strrchr(*name, '.') = '\0';
		g_autofree char *stream = g_build_filename(trace, *name, NULL);
		if (!check_size(stream, indexed_size(index), "index", error))
			return false;
	}
	return true;
}

bool seal_check(const char *trace, GError **error)
{
	g_autofree char *path = g_build_filename(trace, SEAL_FILE, NULL);
	struct stat status;
	if (stat(path, &status) != 0)
		return true;
	g_autoptr(GVariant) seal = read_seal(path, &status);
	if (!seal)
		return fail(error, "%s, which has its checksums, cannot be read", path);
	for (size_t i = 0; i < g_variant_n_children(seal); i++) {
		const char *name;
		struct sum sealed;
		g_variant_get_child(seal, i, "(&stu)", &name, &sealed.size, &sealed.crc);
		if (!check_file(trace, name, sealed, error))
			return false;
	}
	return true;
}
