#include "nim.h"
#include "suites.h"

static const char *const symbols[][3] = {
        {"nim", "mkNodes__t_32", "mkNodes"},
        {"nim", "mkNodes__pureZjson_u33", "mkNodes"},
        {"nim", "_ZN1t7mkNodesE3int", "mkNodes"},
        {"nim", "dollar___systemZdollars_3", "$"},
        {"nim", "X5BX5Deq___pureZjson_1943", "[]="},
        {"nim", "dotdotlt___t_u85", "..<"},
        {"nim", "dataeq___t_4", "data="},
        {"nim", "__libc_start_main", NULL},
        {"nim", "_ZN99short", NULL},
        {"nit", "zoo___zoo__Cage___size_61d", "zoo$Cage$size="},
        {"nit", "core__flat___FlatText___core__abstract_text__Text___91d_93d", "flat$FlatText$[]"},
        {"nit", "core___core__Object____33d_61d", "core$Object$!="},
        {"nit", "nit_alloc", NULL},
        {"c", "mkNodes__t_32", NULL},
        {"", "mkNodes__t_32", "mkNodes"},
};

START_TEST(unmangles)
{
	g_autofree char *name = host_unmangle(symbols[_i][0], symbols[_i][1]);
	ck_assert_pstr_eq(name, symbols[_i][2]);
}
END_TEST

static const char *const nim_types[][2] = {
        {"Box[system.int]", "Box[int]"},
        {"Table[system.string, seq[json.JsonNode]]", "Table[string, seq[JsonNode]]"},
        {"ref Refused", "Refused"},
        {"ref int", "ref int"},
        {"seq[array[0..3, int]]", "seq[array[0..3, int]]"},
        {"anon ref object from /a b/t.nim(63, 12)", "ref object at t.nim:63"},
};

START_TEST(tidies_nim_types)
{
	g_autofree char *name = nim_type_name(nim_types[_i][0]);
	ck_assert_str_eq(name, nim_types[_i][1]);
}
END_TEST

START_TEST(any_text_survives_as_a_literal)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	char text[200] = "?\?/*/\1"
	                 "7";
	for (size_t i = strlen(text); i < sizeof text - 1; i++)
		text[i] = (char)(1 + below(random, 255));
	struct gclife_emitter *emitter = gclife_emit_new("c");
	const char *literal = gclife_emit_string(emitter, text);
	g_autofree char *value = token_string_value(literal);
	ck_assert_str_eq(value, text);
	ck_assert(g_str_is_ascii(literal) && !strpbrk(literal, "?*\n\r"));
	ck_assert_ptr_null(gclife_emit_allocation(emitter, 0, "GC_malloc", "1"));
	gclife_emit_free(emitter);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, unmangles, 0, G_N_ELEMENTS(symbols));
	tcase_add_loop_test(tests, tidies_nim_types, 0, G_N_ELEMENTS(nim_types));
	tcase_add_loop_test(tests, any_text_survives_as_a_literal, 0, SEEDS);
}
