// Advance, translated from C++ by Rhizome.
#pragma OPENCL FP_CONTRACT OFF

// A C++ pointer is an offset into `heap`, the one buffer.
#define at(Type, address) ((global Type*)(heap + (address)))
typedef float __attribute__((may_alias)) Float;
typedef int __attribute__((may_alias)) Int;
typedef uint __attribute__((may_alias)) UInt;
typedef ulong __attribute__((may_alias)) ULong;

// The position of each field in its class, in units of the field's own size.
enum {
  Advance_clusters_begin = 0,
  Advance_clusters_end = 1,
  Advance_wind_x = 6,
  Body_mass = 4,
  Body_position_x = 0,
  Body_velocity_x = 2,
  Body_velocity_y = 3,
  Cluster_bodies_begin = 1,
  Cluster_bodies_end = 2,
  Cluster_energy = 8,
  Cluster_material_data = 0,
  Material_drag = 1,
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

kernel void Advance(global uchar* heap, ulong self, ulong globalSizeX) {
  if ((ulong)get_global_id(0) >= globalSizeX) return;
  ulong globalId = (ulong)get_global_id(0);  // nested_objects.cpp:31
  ulong clusters = at(ULong, self)[Advance_clusters_begin];
  ulong clustersSize = (long)(at(ULong, self)[Advance_clusters_end] - clusters) / 40;
  if (clustersSize <= globalId) {
    recordFault(heap, 1, 1, globalId, clustersSize, 0);
    return;
  }
  ulong cluster = clusters + globalId * 40;
  ulong body = at(ULong, cluster)[Cluster_bodies_begin];  // nested_objects.cpp:32
  ulong bodiesEnd = at(ULong, cluster)[Cluster_bodies_end];
  if (body == bodiesEnd) return;
  ulong material = at(ULong, cluster)[Cluster_material_data];
  if (material == 0) {  // nested_objects.cpp:33
    recordFault(heap, 0, 3, 0, 0, 0);
    return;
  }
  float windXTimesDrag = at(Float, self)[Advance_wind_x] * at(Float, material)[Material_drag];
  float energy = at(Float, cluster)[Cluster_energy];
  do {
    at(Float, body)[Body_position_x] += at(Float, body)[Body_velocity_x] + windXTimesDrag;
    float velocityY = at(Float, body)[Body_velocity_y];  // nested_objects.cpp:34
    energy += velocityY * (at(Float, body)[Body_mass] * velocityY);
    body += 20;  // nested_objects.cpp:32
  } while (body != bodiesEnd);
  at(Float, cluster)[Cluster_energy] = energy;  // nested_objects.cpp:34
}
