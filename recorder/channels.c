#include "channels.h"

#include "contexts.h"
#include "failure.h"
#include "format/record.h"
#include "reader/traces.h"
#include "text/text.h"

#include <sys/statvfs.h>
#include <unistd.h>

/* Each processor has its own buffers, in /dev/shm, which a container may limit to 64 MB. */
enum {
	SUBBUFFERS = 8,
	SMALLEST_SUBBUFFER = 64 * 1024,
	RING_SUBBUFFERS = 16,
	FILES = 8,
	FEWEST_FILES = 2,
	SMALLEST_ROTATED_SUBBUFFER = 32 * 1024, /* it must hold the largest event */
	LARGE_BUDGET = 32 << 20,
	SMALL_BUDGET = 4 << 20,
	NAMES_BUDGET = 8 << 20,
	LEAST_NAMES_BUDGET = 64 * 1024,
	NAMES_SUBBUFFER = 8 * 1024, /* small, because each dump uses up a sub-buffer */
	FEWEST_NAMES_SUBBUFFERS = 64,
	/* This timeout is all that releases a thread which waits for a dead daemon. */
	BLOCKING_US = 10 * 1000 * 1000,
};

/* The buffers and files that a channel has for each processor. */
struct shape {
	const char *name;
	uint64_t subbuffer, subbuffers;
	uint64_t file, files; /* the size and the number of the rotated files, or 0 for no limit */
};

static struct lttng_domain domain = {.type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_UID};

struct lttng_handle *channels_handle(const char *session)
{
	return lttng_create_handle(session, &domain);
}

static uint64_t processors(void)
{
	return (uint64_t)sysconf(_SC_NPROCESSORS_CONF);
}

static uint64_t power_of_two_within(uint64_t size)
{
	return UINT64_C(1) << (g_bit_storage(size) - 1);
}

/* With a relay, writers never wait, because a relay that is cut off never makes room again. */
static bool blocks(const struct session_settings *settings)
{
	return !settings->discard && !settings->flight && !settings->relay;
}

bool channels_keep_all(const struct session_settings *settings)
{
	return blocks(settings) && !settings->rotate;
}

static bool saves_names(const struct session_settings *settings)
{
	return !settings->watched && !channels_keep_all(settings);
}

static struct shape shape_of_records(const struct session_settings *settings,
                                     const struct shares *shares)
{
	if (settings->flight)
		return (struct shape){
		        CHANNEL_FLIGHT,
		        power_of_two_within(settings->flight / RING_SUBBUFFERS / processors()),
		        RING_SUBBUFFERS, 0, 0};
	/*
	 * A snapshot arrives all at once, and LTTng sleeps for 100 ms whenever its buffer is full.
	 */
	const uint64_t budget = settings->plain || settings->heap || !blocks(settings)
	                                ? LARGE_BUDGET
	                                : SMALL_BUDGET;
	const uint64_t subbuffer =
	        power_of_two_within(MAX(budget / SUBBUFFERS / processors(), SMALLEST_SUBBUFFER));
	if (!settings->rotate)
		return (struct shape){CHANNEL_WHOLE, subbuffer, SUBBUFFERS, 0, 0};
	/* A file holds only whole sub-buffers. */
	const uint64_t room = shares->events / processors(),
	               wanted = MAX(room / FILES, SMALLEST_ROTATED_SUBBUFFER),
	               fitting = MIN(subbuffer, power_of_two_within(wanted)),
	               file = wanted / fitting * fitting;
	return (struct shape){CHANNEL_ROTATED, fitting, SUBBUFFERS * subbuffer / fitting, file,
	                      MAX(room / file, FEWEST_FILES)};
}

/* Where there are summaries, they have copies of the names, so these may be overwritten sooner. */
static struct shape shape_of_names(const struct session_settings *settings,
                                   const struct shares *shares)
{
	const uint64_t room = shares->names ? CLAMP(shares->names / processors(),
	                                            LEAST_NAMES_BUDGET, NAMES_BUDGET)
	                                    : NAMES_BUDGET;
	const uint64_t subbuffer = MAX(NAMES_SUBBUFFER, (uint64_t)sysconf(_SC_PAGESIZE));
	return (struct shape){CHANNEL_NAMES, subbuffer,
	                      power_of_two_within(MAX(NAMES_BUDGET / subbuffer / processors(),
	                                              FEWEST_NAMES_SUBBUFFERS)),
	                      settings->rotate ? MAX(room / FILES, subbuffer) : 0,
	                      settings->rotate ? FILES : 0};
}

static double memory_for(struct shape shape)
{
	return (double)(shape.subbuffer * (shape.subbuffers + 1) * processors());
}

uint64_t channels_capacity(const struct session_settings *settings)
{
	const struct shares whole = {.events = settings->rotate};
	return (uint64_t)(memory_for(shape_of_records(settings, &whole)) +
	                  (saves_names(settings) ? memory_for(shape_of_names(settings, &whole))
	                                         : 0));
}

bool channels_fit(const struct session_settings *settings, GError **error)
{
	const struct shape records =
	        shape_of_records(settings, &(struct shares){.events = settings->rotate});
	if (records.subbuffer < SMALLEST_SUBBUFFER)
		return fail(error,
		            "the size must be at least %" G_GUINT64_FORMAT
		            "k here, because each of the %" G_GUINT64_FORMAT
		            " processors gets a share",
		            processors() * (settings->flight ? RING_SUBBUFFERS : FILES) *
		                    SMALLEST_SUBBUFFER / 1024,
		            processors());
	const double needed = (double)channels_capacity(settings);
	struct statvfs shared;
	if (statvfs("/dev/shm", &shared) != 0 || !shared.f_blocks)
		return true;
	const double room = (double)shared.f_bavail * (double)shared.f_frsize;
	return needed <= room ||
	       fail(error, "LTTng's buffers need %s in /dev/shm, which has %s free",
	            text_bytes(needed).text, text_bytes(room).text);
}

/* The periodic flushes leave a readable trace if the daemon, the relay or the machine dies. */
static int enable_channel(struct lttng_handle *handle, const struct session_settings *settings,
                          struct shape shape)
{
	struct lttng_channel *channel = lttng_channel_create(&domain);
	if (!channel)
		return -LTTNG_ERR_NOMEM;
	g_strlcpy(channel->name, shape.name, sizeof channel->name);
	channel->enabled = 1;
	channel->attr.overwrite = settings->flight != 0;
	channel->attr.num_subbuf = shape.subbuffers;
	channel->attr.subbuf_size = shape.subbuffer;
	channel->attr.tracefile_size = shape.file;
	channel->attr.tracefile_count = shape.files;
	channel->attr.switch_timer_interval = settings->flight ? 0 : CHANNELS_FLUSH_US;
	lttng_channel_set_blocking_timeout(channel, blocks(settings) ? BLOCKING_US : 0);
	int result = lttng_enable_channel(handle, channel);
	lttng_channel_destroy(channel);
	for (unsigned i = 0; i < settings->contexts->len && result >= 0; i++)
		result = lttng_add_context(
		        handle, &g_array_index(settings->contexts, struct lttng_event_context, i),
		        NULL, shape.name);
	return result;
}

static int enable_event(struct lttng_handle *handle, const char *channel, const char *filter,
                        const char *name)
{
	struct lttng_event event = {.type = LTTNG_EVENT_TRACEPOINT,
	                            .loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL,
	                            .loglevel = -1};
	g_snprintf(event.name, sizeof event.name, "gclife:%s", name);
	return lttng_enable_event_with_filter(handle, &event, channel, filter);
}

static bool wants(const struct session_settings *settings, enum record_kind kind)
{
	if (record_is(kind, EVENT_GATHERED | EVENT_FROM_OUTSIDE) || record_is_nit(kind))
		return false;
	if (settings->watched && record_is(kind, EVENT_OF_CALLS | EVENT_OF_SNAPSHOTS))
		return record_is(kind, EVENT_NAMES);
	const bool is_plain = record_is(kind, EVENT_OF_CALLS) ? contexts_need_plain_calls(settings)
	                                                      : settings->plain;
	return !record_is(kind, is_plain ? EVENT_PACKED : EVENT_PLAIN);
}

/* Enables either the events that are EVENT_NAMES or all the others. */
static int enable_events(struct lttng_handle *handle, const struct session_settings *settings,
                         const char *channel, const char *filter, bool are_names)
{
	int result = 0;
	for (enum record_kind kind = 0; kind < RECORD_KINDS && result >= 0; kind++)
		if (record_is(kind, EVENT_NAMES) == are_names && wants(settings, kind))
			result = enable_event(handle, channel, filter, record_name(kind));
	return result;
}

static int enable_names(struct lttng_handle *handle, const struct session_settings *settings,
                        const struct shares *shares, const char *filter)
{
	const struct shape shape = saves_names(settings) ? shape_of_names(settings, shares)
	                                                 : shape_of_records(settings, shares);
	const int result = saves_names(settings) ? enable_channel(handle, settings, shape) : 0;
	return result < 0 ? result : enable_events(handle, settings, shape.name, filter, true);
}

static int enable_records(struct lttng_handle *handle, const struct session_settings *settings,
                          const struct shares *shares, const char *filter)
{
	const struct shape shape = shape_of_records(settings, shares);
	const int result = enable_channel(handle, settings, shape);
	return result < 0 ? result : enable_events(handle, settings, shape.name, filter, false);
}

int channels_enable(const char *session, const struct session_settings *settings,
                    const struct shares *shares, const char *filter)
{
	struct lttng_handle *handle = channels_handle(session);
	int result = enable_records(handle, settings, shares, filter);
	if (result >= 0)
		result = enable_names(handle, settings, shares, filter);
	lttng_destroy_handle(handle);
	return result;
}

static int switch_detach(const char *session, bool is_on)
{
	struct lttng_handle *handle = channels_handle(session);
	struct lttng_channel *channels = NULL;
	int result = lttng_list_channels(handle, &channels);
	if (result > 0)
		result = is_on ? enable_event(handle, channels[0].name, NULL, "detach")
		               : lttng_disable_event(handle, "gclife:detach", channels[0].name);
	free(channels);
	lttng_destroy_handle(handle);
	return result;
}

int channels_enable_detach(const char *session)
{
	return switch_detach(session, true);
}

int channels_disable_detach(const char *session)
{
	return switch_detach(session, false);
}
