#include "detach.h"

#include "channels.h"

enum { PATIENCE_US = 2 * 1000 * 1000, POLL_US = 5 * 1000 };

/* We cannot watch LTTng's buffers, but the daemon can notify us of the process's last event. */
static struct lttng_trigger *trigger_on_end(pid_t own_pid)
{
	g_autofree char *filter = g_strdup_printf("$ctx.vpid == %d", own_pid);
	struct lttng_event_rule *rule = lttng_event_rule_user_tracepoint_create();
	lttng_event_rule_user_tracepoint_set_name_pattern(rule, "gclife:process_end");
	lttng_event_rule_user_tracepoint_set_filter(rule, filter);
	struct lttng_condition *condition = lttng_condition_event_rule_matches_create(rule);
	struct lttng_action *action = lttng_action_notify_create();
	struct lttng_trigger *trigger = lttng_trigger_create(condition, action);
	lttng_action_destroy(action);
	lttng_condition_destroy(condition);
	lttng_event_rule_destroy(rule);
	return trigger;
}

static void await(struct lttng_notification_channel *channel)
{
	bool has_come = false;
	for (const gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
	     !has_come && g_get_monotonic_time() < deadline;) {
		g_usleep(POLL_US);
		lttng_notification_channel_has_pending_notification(channel, &has_come);
	}
}

void detach(const char *session, pid_t own_pid)
{
	struct lttng_trigger *trigger = trigger_on_end(own_pid);
	struct lttng_notification_channel *channel =
	        lttng_notification_channel_create(lttng_session_daemon_notification_endpoint);
	lttng_notification_channel_subscribe(channel, lttng_trigger_get_const_condition(trigger));
	const bool is_registered = lttng_register_trigger_with_automatic_name(trigger) == LTTNG_OK;
	if (channels_enable_detach(session) >= 0)
		await(channel);
	if (is_registered)
		lttng_unregister_trigger(trigger);
	lttng_notification_channel_destroy(channel);
	lttng_trigger_destroy(trigger);
}
