#include "languages.h"

/*
 * A process is in the first language of which it shows a sign. C++ and C come last, since programs
 * in the other languages contain such code too.
 */
struct language *const languages[] = {
        &language_crystal, &language_v,     &language_nim, &language_nit,
        &language_stalin,  &language_guile, &language_ecl, &language_nix,
        &language_cxx,     &language_c,     NULL};

#define KEEP_IN_GLOBAL "keep the object in a global variable too, for as long as it is in use"
#define CLEAR_OR_MOVE_FINALIZER                                                                    \
	"Clear that pointer when you are done with the object, or give the finalizer to a "        \
	"separate object that does not point back."

/* These cures name no function, so they serve any language that has no better one. */
struct language language_unknown = {
        .name = "an unknown language",
        .build_command = "gclife COMPILER --trace ARGUMENTS",
        .cures[CURE_GROWTH] = "",
        .cures[CURE_CHURN] = "Reusing these objects would save collections.",
        .cures[CURE_LARGE_BLOCKS] = "Reuse one block, or split the data into smaller pieces.",
        .cures[CURE_FRAGMENTATION] = "Allocate long-lived objects together and not among "
                                     "short-lived ones, or copy the survivors when a phase ends.",
        .cures[CURE_SCANNED_DATA] =
                "Keep the numbers in a string or an array of bytes, which need not be scanned.",
        .cures[CURE_SELF_POINTER] = CLEAR_OR_MOVE_FINALIZER,
        .cures[CURE_FINALIZER_CYCLE] = CLEAR_OR_MOVE_FINALIZER,
        .cures[CURE_POINTER_IN_MALLOC] = KEEP_IN_GLOBAL,
        .cures[CURE_POINTER_IN_MAPPING] = KEEP_IN_GLOBAL,
        .cures[CURE_POINTER_IN_THREAD_LOCAL] = KEEP_IN_GLOBAL,
        .cures[CURE_POINTER_IN_ATOMIC] = KEEP_IN_GLOBAL,
        .cures[CURE_FIBERS] =
                "Make each fiber end when its work is done, and limit how many run at once.",
        .cures[CURE_THREADS] = "Make each thread end when its work is done, or let a small pool of "
                               "threads do the work.",
        .cures[CURE_LARGE_FRAMES] = "Keep large buffers off these stacks.",
        .cures[CURE_NUMBERS_IN_VARIABLE] =
                "Keep the numbers in a string or an array of bytes, which need not be scanned.",
        .cures[CURE_NUMBERS_IN_MODULE] =
                "Build that file with symbols to see which variable this is.",
        .cures[CURE_REGISTERED_ROOT] = "Give libgc only the part of it that holds pointers.",
        .cures[CURE_SPARSE_ROOT] =
                "Allocate the table at the size that is needed, and let it grow.",
        .cures[CURE_LOCK_FOR_SIZE] =
                "Reuse these objects within each thread, or make them smaller than 384 bytes.",
        .cures[CURE_LOCK_FOR_FREE] =
                "Leave those objects to the collector instead of freeing them.",
        .cures[CURE_LOCK_FOR_CALL] =
                "Make fewer such calls, as by reusing the objects within each thread.",
        .cures[CURE_DISABLED] = "Turn collection on again as soon as it is safe.",
        .cures[CURE_NO_AUTOMATIC] = "Turn automatic collection on again, or collect more often.",
        .cures[CURE_NATIVE_GROWTH] = "libgc never frees such memory, so release each handle of a "
                                     "native library when you are done with it.",
        .cures[CURE_FINALIZED_MEMORY] = "Release each object explicitly when you are done with it.",
        .cures[CURE_FINALIZED_DESCRIPTORS] = "Close each one explicitly when you are done with it.",
        .cures[CURE_UNRETURNED_MEMORY] =
                "Ask for a collection ten times in a row when a burst of work has ended.",
        .cures[CURE_NUMBER_IN_VARIABLE] = "Clear the variable when it is no longer needed.",
        .cures[CURE_NUMBER_IN_DATA] = "Clear the field when it is no longer needed.",
        .cures[CURE_NUMBER_IN_FIELD] = "Clear the field when it is no longer needed.",
};

struct language *language_of_host(const char *host)
{
	FOR_EACH_LANGUAGE (language)
		if (language->host && g_strcmp0(language->host, host) == 0)
			return language;
	return NULL;
}

struct language *language_of_producer(const char *producer)
{
	FOR_EACH_LANGUAGE (language)
		if (language->producer && g_strcmp0(language->producer, producer) == 0)
			return language;
	return NULL;
}

struct language *language_of_code(const char *file, const char *symbol)
{
	FOR_EACH_LANGUAGE (language)
		if (file ? language->source_suffix &&
		                    g_str_has_suffix(file, language->source_suffix)
		         : language->symbol_prefix && symbol &&
		                    g_str_has_prefix(symbol, language->symbol_prefix))
			return language;
	return NULL;
}

struct language *language_of_bytes(const void *bytes, size_t size)
{
	FOR_EACH_LANGUAGE (language)
		if (language->executable_text && size &&
		    memmem(bytes, size, language->executable_text,
		           strlen(language->executable_text)))
			return language;
	return &language_c;
}

struct language *language_of_executable(const char *path)
{
	g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
	                                      ? g_mapped_file_new(path, FALSE, NULL)
	                                      : NULL;
	return file ? language_of_bytes(g_mapped_file_get_contents(file),
	                                g_mapped_file_get_length(file))
	            : &language_unknown;
}

#define RETURN_FIRST_ANSWER(reader, ...)                                                           \
	char *answer = NULL;                                                                       \
	FOR_EACH_LANGUAGE (language)                                                               \
		if (!answer && language->reader)                                                   \
			answer = language->reader(__VA_ARGS__);                                    \
	return answer

char *languages_function_name(const char *symbol)
{
	RETURN_FIRST_ANSWER(function_name, symbol);
}

char *languages_variable_name(const char *symbol)
{
	RETURN_FIRST_ANSWER(variable_name, symbol);
}

char *languages_whole_symbol(const char *symbol, const char *function)
{
	RETURN_FIRST_ANSWER(whole_symbol, symbol, function);
}

char *languages_symbol_source(const char *symbol)
{
	RETURN_FIRST_ANSWER(symbol_source, symbol);
}

/* Any program may contain C and C++, and one in an unknown language may contain anything. */
bool language_has_container(struct language *language, const char *type)
{
	FOR_EACH_LANGUAGE (other)
		if ((other == language || other == &language_c || other == &language_cxx ||
		     language == &language_unknown) &&
		    lazy_regex_match(&other->containers, type, NULL))
			return true;
	return false;
}

const char *language_cure(const struct language *language, enum cure cure)
{
	while (!language->cures[cure])
		language = language->base ? language->base : &language_unknown;
	return language->cures[cure];
}
