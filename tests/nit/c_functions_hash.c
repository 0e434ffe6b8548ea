/* clang-format off */
const char *const names[][2] = {
{"zoo___core__Sys___fill_61d","zoo::Sys::fill= (zoo.nit:12)"},
{"make_cage","zoo::Sys::cage (zoo.nit:7)"},
};
