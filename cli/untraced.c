#include "untraced.h"

#include "cli.h"
#include "elf_file.h"
#include "languages/languages.h"
#include "libgc_sign.h"
#include "record_patterns.h"

#include <sys/wait.h>

#define NOTHING "nothing was traced: "

#define FOR_EACH_OBSTACLE(kind)                                                                    \
	for (enum program_kind kind = PROGRAM_OTHER_LIBC; (kind) < PROGRAM_KINDS; (kind)++)

/* The program's processes wrote the name, so it may lack its null byte. */
static char *text_of(const struct ring_name *name)
{
	return g_strndup(name->text, sizeof name->text);
}

static void say_obstacle(const char *lead, const struct ring_name *name, enum program_kind kind)
{
	g_autofree char *shown = text_of(name);
	say("%s%s %s, so it cannot load gclife's runtime", lead, shown, program_obstacle(kind));
}

void untraced_warn(const struct recorder *recorder)
{
	const struct ring_head *head = recorder->last_head;
	if (!head)
		return;
	FOR_EACH_OBSTACLE(kind)
	{
		const struct ring_name *names = head->untraced[kind];
		const bool hides_others =
		        head->missed & WIRE_RECORDING_NOT_PASSED_ON &&
		        preload_form_for(&(struct program){.kind = kind}) == PRELOAD_NONE;
		if (names[true].is_set || (names[false].is_set && hides_others))
			say_obstacle("warning: ", &names[names[true].is_set], kind);
	}
}

static bool contains_libgc(const char *path)
{
	struct elf_file file;
	if (!elf_file_open(&file, path))
		return false;
	g_autofree struct elf_buffer *buffer = g_new(struct elf_buffer, 1);
	const bool has_libgc = elf_file_has_constant(&file, LIBGC_SIGN, buffer);
	elf_file_close(&file);
	return has_libgc;
}

static void explain_linked_libgc(const char *name, const char *path)
{
	const char *command = language_of_executable(path)->build_command;
	say(NOTHING "%s has libgc linked in statically, which takes a build with --trace", name);
	say("rebuild it, without -static, with: %s", command);
}

/* Names the programs that have libgc but could not load the runtime. Returns false if none did. */
static bool explain_unloadable(const struct ring_head *head)
{
	bool has_explained = false;
	FOR_EACH_OBSTACLE(kind)
	{
		const struct ring_name *name = &head->untraced[kind][true];
		if (!name->is_set)
			continue;
		g_autofree char *shown = text_of(name);
		if (kind == PROGRAM_STATIC)
			explain_linked_libgc(shown, shown);
		else
			say_obstacle(NOTHING, name, kind);
		has_explained = true;
	}
	return has_explained;
}

/* Explains why a program with libgc gave no records. Returns false if there was no such program. */
static bool explain_libgc_user(const struct ring_head *head, const char *command,
                               const struct program *program)
{
	g_autofree char *user = text_of(&head->libgc_user);
	if (head->libgc_user.is_set && head->was_bypassed)
		say(NOTHING "%s used libgc only in ways that gclife could not follow", user);
	else if (!head->libgc_user.is_set && contains_libgc(program->name))
		explain_linked_libgc(command, program->name);
	else if (head->was_bypassed || head->missed & WIRE_RECORDING_LINKED_LIBGC)
		say(NOTHING "%s started a program that has libgc linked in statically, which takes "
		            "a build with --trace",
		    command);
	else if (head->libgc_user.is_set)
		say(NOTHING "%s loaded libgc, but allocated nothing through it", user);
	else
		return false;
	return true;
}

static void explain_no_libgc(const char *command, const struct program *program, int wait_status)
{
	static const char before[] = "before it or any program that it started had loaded libgc";
	if (WIFSIGNALED(wait_status))
		say(NOTHING "%s was ended by signal %d (%s) %s", command, WTERMSIG(wait_status),
		    g_strsignal(WTERMSIG(wait_status)), before);
	else if (WEXITSTATUS(wait_status))
		say(NOTHING "%s failed with status %d %s", command, WEXITSTATUS(wait_status),
		    before);
	else
		say(NOTHING
		    "%s does not link libgc, and no program that it started was seen to load it",
		    command);
	const struct language *language = language_of_executable(program->name);
	if (!wait_status && language->has_other_collectors)
		say("to put a %s program on libgc, build it with '%s'", language->name,
		    language->build_command);
}

/*
 * No program with libgc is known to have run. This says so, and names those that were untraceable.
 */
static void explain_absence(const struct ring_head *head, const char *command,
                            const struct program *program, int wait_status)
{
	if (!program_obstacle(program->kind))
		explain_no_libgc(command, program, wait_status);
	else
		say_obstacle(NOTHING, &head->untraced[program->kind][false], program->kind);
	FOR_EACH_OBSTACLE(kind)
	if (kind != program->kind && head->untraced[kind][false].is_set)
		say_obstacle("", &head->untraced[kind][false], kind);
}

void untraced_explain(const struct recorder *recorder, const struct record_settings *settings,
                      const struct program *program, int wait_status)
{
	const struct ring_head *head = recorder->last_head;
	const char *command = settings->command[0];
	if (recorder->ring_error)
		say(NOTHING "the recording's file in /dev/shm could not be made: %s",
		    g_strerror(recorder->ring_error));
	else if (!head)
		say(NOTHING "the program overwrote the memory that it shares with gclife");
	else if (head->has_begun)
		say(NOTHING "the program wrote records, but LTTng's daemon stored none of them");
	else if (!explain_unloadable(head) && !explain_libgc_user(head, command, program))
		explain_absence(head, command, program, wait_status);
	if (record_patterns_exist(settings) && !program_obstacle(program->kind))
		say("for its calls, build it with --trace=calls or -finstrument-functions");
}
