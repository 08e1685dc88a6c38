<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="clbandwidth" tests="{{ tests|length }}" failures="{{ failures }}" errors="{{ errors }}" skipped="{{ skipped }}">
  {%- for test in tests %}
    <testcase classname="{{ test.class }}" name="{{ test.name }}">
    {%- if test.outcome %}
      <{{ test.outcome }} message="{{ test.message }}">{{ test.message }}</{{ test.outcome }}>
    {%- else %}
      <system-out>{{ test.message }}</system-out>
    {%- endif %}
    </testcase>
  {%- endfor %}
  </testsuite>
</testsuites>
