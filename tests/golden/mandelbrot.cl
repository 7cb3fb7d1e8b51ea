// Mandelbrot, translated from C++ by Rhizome.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// A C++ pointer is an offset into `heap`, the one buffer.
#define at(Type, address) ((global Type*)(heap + (address)))
typedef double __attribute__((may_alias)) Double;
typedef int __attribute__((may_alias)) Int;
typedef uint __attribute__((may_alias)) UInt;
typedef ulong __attribute__((may_alias)) ULong;

static void recordFault(global uchar* heap, int reason, int position, ulong first, ulong second, ulong third) {
  int v = atomic_xchg(at(UInt, 256), 1u);
  if (v != 0) return;
  *at(Int, 260) = reason;
  *at(Int, 264) = position;
  *at(ULong, 272) = (ulong)get_global_id(0);
  *at(ULong, 280) = (ulong)get_global_id(1);
  *at(ULong, 288) = (ulong)get_global_id(2);
  *at(ULong, 296) = first;
  *at(ULong, 304) = second;
  *at(ULong, 312) = third;
}

kernel void Mandelbrot(global uchar* heap, ulong globalSizeX, ulong self, ulong globalSizeY) {
  if ((ulong)get_global_id(0) >= globalSizeX || (ulong)get_global_id(1) >= globalSizeY) return;
  ulong column = (ulong)get_global_id(0);  // mandelbrot.cpp:11
  ulong row = (ulong)get_global_id(1);  // mandelbrot.cpp:12
  double pixelSize = at(Double, self)[2];  // mandelbrot.cpp:13
  double re = *at(Double, self) + pixelSize * (double)column;
  double im = at(Double, self)[1] - pixelSize * (double)row;  // mandelbrot.cpp:14
  int maxSteps = at(Int, self)[6];
  int steps;
  if (maxSteps > 0) {  // mandelbrot.cpp:17
    double mul7 = 0.0;
    double mul6 = 0.0;
    double x = 0.0;
    steps = 0;
    double y = 0.0;
    for (;;) {
      double nextX = re + (mul6 - mul7);  // mandelbrot.cpp:18
      y = im + y * (x * 2.0);  // mandelbrot.cpp:19
      ++steps;  // mandelbrot.cpp:21
      mul6 = nextX * nextX;  // mandelbrot.cpp:17
      mul7 = y * y;
      if (steps >= maxSteps || !(mul7 + mul6 < 4.0)) break;
      x = nextX;
    }
  } else {
    steps = 0;
  }
  ulong add21 = row * globalSizeX + column;  // mandelbrot.cpp:23
  ulong picture = at(ULong, self)[4];
  ulong size = (long)(at(ULong, self)[5] - picture) >> 2;
  if (size > add21) {
    at(Int, picture)[add21] = steps;
    return;
  }
  recordFault(heap, 1, 1, add21, size, 0);
}
