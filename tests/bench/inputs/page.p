@main[]
$h[^hash::create[]]^for[j](1;40){^for[i](1;10000){$h.[k^eval($i % 500)][row $i]}}^h._count[]
