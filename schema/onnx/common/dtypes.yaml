# The dtypes that many ops share. A number in a name is the opset that added bfloat16.

dtypes:
  floats: [float16, float32, float64]
  floats_13: [floats, {dtype: [bfloat16], since: 13}]
  floats_16: [floats, {dtype: [bfloat16], since: 16}]
  floats_22: [floats, {dtype: [bfloat16], since: 22}]
  all_floats: [floats, bfloat16]
  float8s: [float8_e4m3fn, float8_e4m3fnuz, float8_e5m2, float8_e5m2fnuz]

  index_integers: [int32, int64]
  byte_integers: [int8, uint8]
  narrow_integers: [int8, int16, uint8, uint16]
  wide_integers: [int32, int64, uint32, uint64]

  # What an op that only moves elements has always taken.
  basic: [floats, integer, bool, string, complex64, complex128]
  basic_13: [basic, {dtype: [bfloat16], since: 13}]
  basic_16: [basic, {dtype: [bfloat16], since: 16}]
  basic_22: [basic, {dtype: [bfloat16], since: 22}]
  basic_28: [basic, {dtype: [bfloat16], since: 28}]

  # The formats for storage that came after the float8s, each with its opset.
  compact:
    - {dtype: [int4, uint4], since: 21}
    - {dtype: [float4_e2m1fn], since: 23}
    - {dtype: [float8_e8m0fnu], since: 24}
    - {dtype: [int2, uint2], since: 25}

  # Here the number is the opset that added the float8s.
  movable_19: [basic_13, {dtype: [float8s], since: 19}, compact]
  movable_21: [basic_13, {dtype: [float8s], since: 21}, compact]
