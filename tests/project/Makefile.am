noinst_LIBRARIES = librecord.a
librecord_a_SOURCES = record.c
lib_LTLIBRARIES = liblabel.la
liblabel_la_SOURCES = label.c
bin_PROGRAMS = program
program_SOURCES = main.c
program_LDADD = librecord.a liblabel.la
TESTS = program
