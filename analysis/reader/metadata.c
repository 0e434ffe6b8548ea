#include "metadata.h"

#include "failure.h"

#include <jansson.h>
#include <stdint.h>

#define MAGIC UINT32_C(0x75d11d57)

/* CTF 2 metadata that is not in packets begins with this byte. */
enum { RECORD_SEPARATOR = 0x1e };

struct __attribute__((packed)) head {
	uint32_t magic, uuid[4], checksum, content_bits, packet_bits;
	uint8_t schemes[3], major, minor;
};

static struct head head_at(const char *bytes, size_t at)
{
	struct head head;
	memcpy(&head, bytes + at, sizeof head);
	if (memcmp(bytes, &(uint32_t){GUINT32_SWAP_LE_BE(MAGIC)}, sizeof head.magic) == 0) {
		head.magic = GUINT32_SWAP_LE_BE(head.magic);
		head.content_bits = GUINT32_SWAP_LE_BE(head.content_bits);
		head.packet_bits = GUINT32_SWAP_LE_BE(head.packet_bits);
	}
	return head;
}

/* babeltrace2 2.0 tries for ever to read the rest of a packet that the file does not have. */
static bool check_packets(const char *bytes, size_t length, GError **error)
{
	for (size_t at = 0; at + sizeof(struct head) <= length;) {
		const struct head head = head_at(bytes, at);
		const size_t content = head.content_bits / CHAR_BIT;
		if (content > length - at || content < sizeof head ||
		    head.packet_bits < head.content_bits)
			return fail(error, "its metadata is cut short or damaged after byte %zu",
			            at);
		at += content + (head.packet_bits - head.content_bits) / CHAR_BIT;
	}
	return true;
}

static bool check_last_fragment(const char *bytes, size_t length, GError **error)
{
	const char *last = (const char *)memrchr(bytes, RECORD_SEPARATOR, length) + 1;
	json_error_t fault;
	json_t *fragment = json_loadb(last, (size_t)(bytes + length - last), 0, &fault);
	const bool is_cut =
	        !fragment && json_error_code(&fault) == json_error_premature_end_of_input;
	json_decref(fragment);
	return !is_cut || fail(error, "its metadata is cut short");
}

bool metadata_check(const char *trace, bool reads_ctf_2, GError **error)
{
	g_autofree char *path = g_build_filename(trace, "metadata", NULL);
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return fail(error, "its metadata is missing");
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
	if (!file)
		return false;
	const char *bytes = g_mapped_file_get_contents(file);
	const size_t length = g_mapped_file_get_length(file);
	if (length < sizeof(struct head))
		return fail(error, "its metadata is cut short");
	const bool has_packets = head_at(bytes, 0).magic == MAGIC;
	if (!reads_ctf_2 &&
	    (has_packets ? head_at(bytes, 0).major == 2 : *bytes == RECORD_SEPARATOR))
		return fail(error, "it is in CTF 2, which needs babeltrace2 2.1 or later");
	if (*bytes == RECORD_SEPARATOR)
		return check_last_fragment(bytes, length, error);
	return !has_packets || check_packets(bytes, length, error);
}
