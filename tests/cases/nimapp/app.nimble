version = "0.1.0"
author = "u"
description = "d"
license = "MIT"
srcDir = "src"
bin = @["app"]
