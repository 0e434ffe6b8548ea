# Only a finalizer closes the files of the CAUSE line, and no collection comes in time to run it.
# With a limit of 256 descriptors, the program prints "EMFILE after 249 files" or a little fewer.
lib LibGC
  fun expand_hp = GC_expand_hp(bytes : SizeT) : Int
end

def opens?(path)
  File.new(path).fd >= 0 # CAUSE: never closed
end

def opens_and_closes?(path)
  File.open(path) { |file| file.fd >= 0 } # innocent
end

LibGC.expand_hp(8 << 20) # as in any program that has run for a while
opened = 0
begin
  1000.times do
    opens_and_closes?("/dev/null")
    opened += 1 if opens?("/dev/null")
  end
  puts "no error"
rescue error : File::Error
  puts "#{error.os_error} after #{opened} files"
end
