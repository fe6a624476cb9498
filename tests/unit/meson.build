foreach name, arguments : programs['tests/unit']
  test(name, executable(name, kwargs: arguments),
    suite: 'unit', env: test_environment, workdir: root, timeout: 600)
endforeach
