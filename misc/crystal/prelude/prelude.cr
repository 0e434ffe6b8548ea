# `gclife crystal --trace` puts this folder early in CRYSTAL_PATH, so the compiler takes this file for
# its prelude. The option --prelude would do the same, but `spec` and `eval` do not have it.
#
# The first folder in CRYSTAL_PATH is one level below the standard library, which is how
# "below/../../prelude" leads to the standard prelude.

{% if flag?(:gclife) %}
  require "../gclife_prelude"
{% else %}
  require "below/../../prelude"
{% end %}
