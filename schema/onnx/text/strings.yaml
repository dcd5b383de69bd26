# Ops on text and encoded images. They have types, but cannot be evaluated.

attrs:
  RegexFullMatchAttrs:
    doc: Options of onnx.RegexFullMatch.
    fields:
      pattern: {type: str | None, default: null, doc: A regular expression in the syntax of RE2.}

  StringSplitAttrs:
    doc: Options of onnx.StringSplit.
    fields:
      delimiter:
        type: str | None
        default: null
        doc: What separates the pieces. Without it, or if it is empty, any run of white space does.
      maxsplit: {type: int | None, default: null, doc: The most cuts to make in one string.}

  StringNormalizerAttrs:
    doc: Options of onnx.StringNormalizer.
    fields:
      case_change_action:
        type: enum
        choices: {NONE: Keep the case., LOWER: Use small letters., UPPER: Use capitals.}
        default: NONE
        doc: What happens to the words that stay.
      is_case_sensitive:
        type: bool
        default: false
        doc: Whether case matters in finding stop words.
      locale: {type: str | None, default: null, doc: The locale whose rules of case apply.}
      stopwords: {type: "list[str] | None", default: null, doc: The words to drop.}

  TfIdfVectorizerAttrs:
    doc: Options of onnx.TfIdfVectorizer.
    fields:
      mode:
        type: enum
        choices:
          TF: How often the n-gram occurs.
          IDF: Its weight, if it occurs at all.
          TFIDF: Its weight times how often it occurs.
        doc: What each element of the result is.
      min_gram_length: {type: int, min: 1, doc: The fewest tokens of an n-gram that is counted.}
      max_gram_length: {type: int, min: 1, doc: The most tokens of an n-gram that is counted.}
      max_skip_count: {type: int, min: 0, doc: The largest gap between the tokens of an n-gram.}
      ngram_counts:
        type: list[int]
        min: 0
        doc: Where in the pool the n-grams of one token start, then those of two, and so on.
      ngram_indexes: {type: "list[int]", min: 0, doc: The place of each n-gram in the result.}
      pool_int64s:
        type: "list[int] | None"
        default: null
        doc: "The n-grams, if tokens are integers."
      pool_strings:
        type: "list[str] | None"
        default: null
        doc: "The n-grams, if tokens are strings."
      weights:
        type: "list[float] | None"
        default: null
        doc: A weight for each n-gram. By default 1.
    check: |
      assert min_gram_length <= max_gram_length, "min_gram_length is above max_gram_length"
      assert (pool_int64s is None) != (pool_strings is None), (
          "give one of pool_int64s and pool_strings"
      )
      assert len(ngram_indexes) > 0, "ngram_indexes is empty"

  ImageDecoderAttrs:
    doc: Options of onnx.ImageDecoder.
    fields:
      pixel_format:
        type: enum
        choices:
          RGB: "Red, green and blue."
          BGR: "Blue, green and red."
          Grayscale: Brightness alone.
        default: RGB
        doc: The channels of the result.

ops:
  onnx.StringConcat:
    doc: Append each string of `Y` to that of `X`.
    since: 20
    inputs:
      X: {dtype: string, doc: The beginnings.}
      Y: {dtype: string, doc: The endings.}
    outputs:
      Z: {doc: "The joined strings, in the shape to which both broadcast."}
    rule: return Tensor(broadcast_pair(X, Y), X.dtype)
    examples:
      - call: onnx.StringConcat(string[n, 1], string[3])
        result: string[n, 3]

  onnx.RegexFullMatch:
    family: classification
    doc: Test whether each string, as a whole, matches a pattern.
    since: 20
    attrs: RegexFullMatchAttrs
    inputs:
      X: {dtype: string, doc: The strings.}
    examples:
      - call: onnx.RegexFullMatch(string[n], pattern="[a-z]+")
        result: bool[n]

  onnx.StringSplit:
    doc: Cut each string into pieces.
    since: 20
    attrs: StringSplitAttrs
    inputs:
      X: {dtype: string, doc: The strings.}
    outputs:
      Y: {doc: "The pieces along a new last axis, padded with empty strings."}
      Z: {doc: "How many pieces each string has, as int64."}
    rule: return Tensor(X.shape + [UNKNOWN], X.dtype), Tensor(X.shape, "int64")
    examples:
      - call: onnx.StringSplit(string[n], delimiter=",")
        result: (string[n, None], int64[n])

  onnx.StringNormalizer:
    doc: Drop stop words, and change the case of the rest. If none is left, one empty string is.
    since: 10
    attrs: StringNormalizerAttrs
    inputs:
      X: {dtype: string, doc: "The words, as `[n]` or `[1, n]`."}
    outputs:
      Y: {doc: "The words that stay, at the same rank."}
    rule: |
      assert X.ndim == 1 or (X.ndim == 2 and X.shape[0] == 1), (
          f"X must be one row, but has shape {X.shape}"
      )
      keeps_all = stopwords is None or len(stopwords) == 0
      return Tensor(X.shape[:-1] + [max(X.shape[-1], 1) if keeps_all else UNKNOWN], X.dtype)
    examples:
      - call: onnx.StringNormalizer(string[1, 5], stopwords=["the"])
        result: string[1, None]

  onnx.TfIdfVectorizer:
    doc: Count how often each n-gram of a pool occurs in each row of tokens.
    since: 9
    attrs: TfIdfVectorizerAttrs
    inputs:
      X: {dtype: [index_integers, string], doc: "The tokens, as `[n]` or `[batch, n]`."}
    outputs:
      Y: {doc: "For each row, a float32 for each place that `ngram_indexes` may name."}
    rule: |
      assert X.ndim == 1 or X.ndim == 2, f"X must be of rank 1 or 2, but has shape {X.shape}"
      return Tensor(X.shape[:-1] + [max(ngram_indexes) + 1], "float32")
    examples:
      - call: >-
          onnx.TfIdfVectorizer(int64[b, n], mode="TF", min_gram_length=1, max_gram_length=1,
          max_skip_count=0, ngram_counts=[0], ngram_indexes=[0, 1], pool_int64s=[7, 9])
        result: float32[b, 2]

  onnx.ImageDecoder:
    doc: Decode an image file, such as a PNG or a JPEG.
    since: 20
    attrs: ImageDecoderAttrs
    inputs:
      encoded_stream: {dtype: uint8, doc: The bytes of the file.}
    outputs:
      image: {doc: "`[height, width, channels]`, as uint8."}
    rule: |
      require_rank("encoded_stream", encoded_stream, 1)
      return Tensor([UNKNOWN, UNKNOWN, 1 if pixel_format == "Grayscale" else 3], "uint8")
    examples:
      - call: onnx.ImageDecoder(uint8[n])
        result: uint8[None, None, 3]
