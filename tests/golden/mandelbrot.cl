// Mandelbrot, translated from C++ by Rhizome.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// A C++ pointer is an offset into `heap`, the one buffer.
#define at(Type, address) ((global Type*)(heap + (address)))
typedef double __attribute__((may_alias)) Double;
typedef int __attribute__((may_alias)) Int;
typedef uint __attribute__((may_alias)) UInt;
typedef ulong __attribute__((may_alias)) ULong;

// The position of each field in its class, in units of the field's own size.
enum {
  Mandelbrot_left = 0,
  Mandelbrot_maxSteps = 6,
  Mandelbrot_picture_begin = 4,
  Mandelbrot_picture_end = 5,
  Mandelbrot_pixelSize = 2,
  Mandelbrot_top = 1,
};

static void recordFault(global uchar* heap, int reason, int position, ulong first, ulong second, ulong third) {
  int previous = atomic_xchg(at(UInt, 256), 1u);
  if (previous != 0) return;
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
  double pixelSize = at(Double, self)[Mandelbrot_pixelSize];  // mandelbrot.cpp:13
  double re = at(Double, self)[Mandelbrot_left] + pixelSize * (double)column;
  double im = at(Double, self)[Mandelbrot_top] - pixelSize * (double)row;  // mandelbrot.cpp:14
  int maxSteps = at(Int, self)[Mandelbrot_maxSteps];
  int steps;
  if (maxSteps > 0) {  // mandelbrot.cpp:17
    double ySquared = 0.0;
    double nextXSquared = 0.0;
    double x = 0.0;
    steps = 0;
    double y = 0.0;
    for (;;) {
      double nextX = re + (nextXSquared - ySquared);  // mandelbrot.cpp:18
      y = im + y * (x * 2.0);  // mandelbrot.cpp:19
      ++steps;  // mandelbrot.cpp:21
      nextXSquared = nextX * nextX;  // mandelbrot.cpp:17
      ySquared = y * y;
      if (steps >= maxSteps || !(ySquared + nextXSquared < 4.0)) break;
      x = nextX;
    }
  } else {
    steps = 0;
  }
  ulong pictureIndex = row * globalSizeX + column;  // mandelbrot.cpp:23
  ulong picture = at(ULong, self)[Mandelbrot_picture_begin];
  ulong pictureSize = (long)(at(ULong, self)[Mandelbrot_picture_end] - picture) >> 2;
  if (pictureSize > pictureIndex) {
    at(Int, picture)[pictureIndex] = steps;
    return;
  }
  recordFault(heap, 1, 1, pictureIndex, pictureSize, 0);
}
