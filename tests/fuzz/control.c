/* The control channel: the tools' client asks the runtime's thread, in this very process. */
#include "fuzz.h"

#include "gclife.h"
#include "pattern_words.h"
#include "recorder/control_client.h"

#include <unistd.h>

static void load_functions(void)
{
	static const struct gclife_definition definitions[] = {
	        {1, 0, "m", "f", "", "m.c", "f", NULL},
	        {2, 2, "m", "fib", "n,f", "m.c", "fib", NULL}};
	static volatile unsigned switches[G_N_ELEMENTS(definitions)];
	static const struct gclife_unit unit = {
	        sizeof unit, sizeof *definitions, G_N_ELEMENTS(definitions),
	        "c",         definitions,         switches};
	static bool is_loaded;
	if (!is_loaded)
		gclife_load(&unit);
	is_loaded = true;
}

static void check_reply(const char *packet, size_t size)
{
	struct control_reply reply;
	const char *texts[3];
	char again[CONTROL_REPLY_MAX];
	if (size <= CONTROL_TEXT_MAX && control_reply_unpack(packet, size, &reply, texts))
		g_assert(memcmp(again, packet, control_reply_pack(again, &reply, texts)) == 0);
}

/* Mostly one that is understood. */
static uint32_t take_field(struct input *input, uint32_t first, uint32_t count)
{
	const size_t byte = take_bytes(input, 1);
	return (uint32_t)(byte < 240 ? first + byte % count : take_bytes(input, 4));
}

static struct control_request take_request(struct input *input)
{
	struct control_request request = {0};
	request.version = take_field(input, CONTROL_VERSION, 1);
	request.command = take_field(input, 0, CONTROL_COMMANDS);
	request.kinds = take_field(input, 0, GCLIFE_ALL_KINDS + 1);
	request.thread = take_field(input, 0, 2);
	g_autoptr(GString) pattern = take_text(input, pattern_words, G_N_ELEMENTS(pattern_words));
	memcpy(request.pattern, pattern->str, MIN(pattern->len, sizeof request.pattern));
	return request;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct control_request request = take_request(&(struct input){data, data + size});
	struct control_answer answer;
	g_autoptr(GError) error = NULL;
	check_reply((const char *)data, size);
	g_assert(size == sizeof request || !control_request_is_valid((const void *)data, size));
	load_functions();
	control_ask(getpid(), &request, &answer, &error);
	g_assert_no_error(error);
	g_assert(control_request_is_valid(&request, sizeof request) ==
	         (answer.result != CONTROL_NOT_UNDERSTOOD));
	g_assert(answer.result >= 0 || !answer.rows->len);
	control_answer_clear(&answer);
	return 0;
}
