#include "holders.h"

#include "answer.h"
#include "failure.h"
#include "text/text.h"

struct holders *holders_new(struct model *model, const struct why_choice *choice,
                            struct symbols *symbols, GError **error)
{
	struct why_choice own = choice ? *choice : (struct why_choice){0};
	own.needs_no_retained = own.needs_no_paths = true;
	struct why *why = why_new(model, &own, symbols, error);
	if (why && own.holder && !why->holders->roots->len) {
		g_autoptr(GString) name = g_string_new(NULL);
		text_append_name(name, model_text(model, own.holder));
		fail(error,
		     "no root, type or field called '%s' holds anything in that snapshot; "
		     "'gclife holders' without a name lists the holders",
		     name->str);
		g_clear_pointer(&why, why_free);
	}
	return why ? why->holders : NULL;
}

void holders_free(struct holders *holders)
{
	if (holders)
		why_free((struct why *)holders->why);
}
