# A comment
<base>
  <metric name="A" block=SQ event=4 descr="a \"count\" < 3"></metric>
  <metric name=sum expr=sum(X,2)/A unit=percent better=lower unverified=1 />
</base>
<!-- another -->
<gfx9 base="base"><metric name="r" expr="reduce(X, max) * sum // why"></metric></gfx9>
<gfx9 base=gfx9></gfx9>
