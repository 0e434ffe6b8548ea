// Asymptote frees most of its objects by hand.
import graph; import contour;
size(10cm);
real f(real x, real y){return cos(3x)*sin(2y)+0.3*sin(x*y);}
int N=90;
real[][] v=new real[N][N];
for(int i=0;i<N;++i) for(int j=0;j<N;++j) v[i][j]=f(i*6/N,j*6/N);
draw(contour(v,(0,0),(6,6),uniform(-1,1,10)));
