#include "control.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

socklen_t control_address(struct sockaddr_un *address, uint64_t key)
{
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
	                      "gclife-ctl-%016" PRIx64, key);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

bool control_request_is_valid(const struct control_request *request, size_t size)
{
	return size == sizeof *request && request->version == CONTROL_VERSION &&
	       request->command < CONTROL_COMMANDS && request->kinds <= GCLIFE_ALL_KINDS &&
	       memchr(request->pattern, 0, sizeof request->pattern);
}

size_t control_reply_pack(char packet[CONTROL_REPLY_MAX], const struct control_reply *reply,
                          const char *const texts[3])
{
	char *out = mempcpy(packet, reply, sizeof *reply);
	for (size_t i = 0; i < 3; i++) {
		out = mempcpy(out, texts[i], strnlen(texts[i], CONTROL_TEXT_MAX));
		*out++ = 0;
	}
	return (size_t)(out - packet);
}

bool control_reply_unpack(const char *packet, size_t size, struct control_reply *reply,
                          const char *texts[3])
{
	if (size < sizeof *reply)
		return false;
	memcpy(reply, packet, sizeof *reply);
	const char *next = packet + sizeof *reply;
	for (size_t i = 0; i < 3; i++) {
		texts[i] = next;
		const char *end = memchr(next, 0, (size_t)(packet + size - next));
		if (!end)
			return false;
		next = end + 1;
	}
	return true;
}
