#include "shadow.h"

#include "failure.h"
#include "recorder/channels.h"
#include "recorder/contexts.h"

static void hold_process(void *shadow)
{
	struct shadow *own = shadow;
	own->hold_result = channels_enable_detach(own->session.name);
}

bool shadow_start(struct shadow *shadow, const struct target *target, bool is_plain,
                  struct model *model, GError **error)
{
	shadow->settings = (struct session_settings){.plain = is_plain,
	                                             .flight = dump_reader_usual_buffer(),
	                                             .watched = true,
	                                             .contexts = contexts_read(NULL, NULL)};
	shadow->session =
	        (struct session){.target = target, .before_start = hold_process, .data = shadow};
	if (!channels_fit(&shadow->settings, error) ||
	    !session_start(&shadow->session, &shadow->settings, NULL, error))
		return false;
	dump_reader_start(&shadow->reader, shadow->settings.flight, model);
	return shadow->hold_result >= 0 || fail(error, "LTTng could not enable the events: %s",
	                                        lttng_strerror(shadow->hold_result));
}

bool shadow_release(struct shadow *shadow, GError **error)
{
	const int result = channels_disable_detach(shadow->session.name);
	return result >= 0 ||
	       fail(error, "LTTng could not begin the recording: %s", lttng_strerror(result));
}

void shadow_stop(struct shadow *shadow)
{
	dump_reader_clear(&shadow->reader);
	session_finish(&shadow->session, NULL, NULL);
	g_clear_pointer(&shadow->settings.contexts, g_array_unref);
}
