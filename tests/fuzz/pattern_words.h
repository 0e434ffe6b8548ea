#ifndef GCLIFE_PATTERN_WORDS_H
#define GCLIFE_PATTERN_WORDS_H

static const char *const pattern_words[] = {
        "*",      "*",         "f",      "fib",  "?",         ":",    "/",          "/2",
        "\\",     "[",         ".",      " ",    " if n > 3", " if ", "n",          "arg1",
        "arg8",   "arg0",      "==",     "!=",   "<=",        ">",    " and n < 9", " or arg2 == 0",
        "||",     "1",         "-2.5e3", "0x10", "inf",       "nil",  "true",       " with return",
        " with ", "arguments", "caller", ",",    " to ",      "t"};

#endif
